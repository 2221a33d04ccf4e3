// A table in HDF5: a one-dimensional dataset for each column, and the record in attributes.
#include <algorithm>
#include <utility>

#include "io/hdf5_handle.h"
#include "table/formats.h"
#include "table/metadata.h"
#include "tiepoint/error.h"

namespace tiepoint {
namespace {

class Hdf5Sink final : public TableSink {
 public:
  Hdf5Sink(const std::filesystem::path& path, std::vector<Column> columns,
           const OutputOptions& options)
      : columns_(std::move(columns)), output_(path, options) {
    const Hdf5Lock lock;
    file_ = Hdf5File::create(output_.partial_path(), path);
  }

  void write(const RowBatch& batch) override {
    const Hdf5Lock lock;
    if (datasets_.empty()) create_datasets(batch.rows);
    make_room((batch.rows + chunk_rows_) * sizeof(double) * columns_.size());
    try {
      extend(batch);
    } catch (const FileError&) {
      // Rows that were never written would read as zeros, whose status is `ok`.
      for (const Dataset& dataset : datasets_) H5Dset_extent(dataset.id, &rows_);
      throw;
    }
    flush();
    rows_ += batch.rows;
    output_.keep();
  }

  void describe(const TableInfo& info, bool complete) override {
    const Hdf5Lock lock;
    if (complete && datasets_.empty()) create_datasets(0);
    const std::string json = metadata_json(info, columns_, complete);
    make_room(2 * json.size());
    for (const auto& [name, value] : metadata_members(info, columns_, complete)) {
      if (const auto* text = std::get_if<std::string>(&value)) {
        file_.set_attribute(file_.id(), name, *text);
      } else if (const auto* flag = std::get_if<bool>(&value)) {
        file_.set_attribute(file_.id(), name, H5T_NATIVE_HBOOL, flag);
      } else {
        file_.set_attribute(file_.id(), name, H5T_NATIVE_INT64, &std::get<std::int64_t>(value));
      }
    }
    file_.set_attribute(file_.id(), "json", json);
    flush();
  }

  void commit() override {
    const Hdf5Lock lock;
    const std::size_t bytes = file_.size();
    datasets_.clear();
    file_ = {};
    output_.truncate(bytes);
    output_.commit();
  }

 private:
  struct Dataset {
    Hdf5Handle id;
    Hdf5Handle type;
  };

  void extend(const RowBatch& batch) const {
    const hsize_t count = batch.rows;
    const hsize_t total = rows_ + count;
    const Hdf5Handle from = file_.own(H5Screate_simple(1, &count, nullptr));
    const Hdf5Handle to = file_.own(H5Screate_simple(1, &total, nullptr));
    file_.check(H5Sselect_hyperslab(to, H5S_SELECT_SET, &rows_, nullptr, &count, nullptr));
    for (std::size_t column = 0; column < datasets_.size(); ++column) {
      const auto& [dataset, type] = datasets_[column];
      file_.check(H5Dset_extent(dataset, &total));
      file_.check(H5Dwrite(dataset, type, from, to, H5P_DEFAULT, batch.columns[column].data()));
    }
  }

  // A write that fails inside HDF5 leaves the whole file unreadable, so a full disk is met before.
  void make_room(std::size_t bytes) {
    constexpr std::size_t kIndexBytesPerColumn = 16 << 10;
    output_.reserve(file_.size() + bytes + kIndexBytesPerColumn * (columns_.size() + 4));
  }

  void flush() const { file_.check(H5Fflush(file_.id(), H5F_SCOPE_LOCAL)); }

  [[nodiscard]] Hdf5Handle type_of(const Column& column) const {
    if (!column.name.ends_with(kStatusColumn)) return file_.own(H5Tcopy(hdf5_type(column.type)));
    return file_.status_type();
  }

  // A chunk is one frame's rows, within reason, so that a frame is written once and read at once.
  void create_datasets(hsize_t frame_rows) {
    const hsize_t none = 0;
    const hsize_t unlimited = H5S_UNLIMITED;
    chunk_rows_ = std::clamp<hsize_t>(frame_rows, 512, 1 << 20);
    const Hdf5Handle space = file_.own(H5Screate_simple(1, &none, &unlimited));
    for (const Column& column : columns_) {
      const Hdf5Handle type = type_of(column);
      const Hdf5Handle dataset =
          file_.create_chunked(column.name.c_str(), type, space, {&chunk_rows_, 1});
      if (!column.unit.empty()) file_.set_attribute(dataset, "units", column.unit);
      datasets_.push_back({dataset, type});
    }
  }

  std::vector<Column> columns_;
  OutputFile output_;
  Hdf5File file_;
  std::vector<Dataset> datasets_;
  hsize_t chunk_rows_ = 0;
  hsize_t rows_ = 0;
};

}  // namespace

std::unique_ptr<TableSink> hdf5_sink(const std::filesystem::path& path, std::vector<Column> columns,
                                     const OutputOptions& options) {
  return std::make_unique<Hdf5Sink>(path, std::move(columns), options);
}

}  // namespace tiepoint
