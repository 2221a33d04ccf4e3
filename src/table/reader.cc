#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.h"
#include "io/image_file.h"
#include "table/formats.h"
#include "tiepoint/track.h"

namespace tiepoint {

std::vector<std::string> all_columns(const TableRequest& request) {
  std::vector<std::string> names = request.required;
  names.insert(names.end(), request.optional.begin(), request.optional.end());
  return names;
}

struct TableReader::State {
  std::vector<std::string> names;
  std::vector<double> row;
  std::unique_ptr<TableSource> source;
  std::optional<TableInfo> info;
};

TableReader::TableReader(const std::filesystem::path& path, const TableRequest& request)
    : state_(std::make_unique<State>()) {
  state_->names = all_columns(request);
  state_->row.assign(state_->names.size(), std::numeric_limits<double>::quiet_NaN());
  // A pipe can be read only once, and cannot hold HDF5.
  std::error_code ignored;
  const bool is_hdf5 = is_regular_file(path, ignored) && format_of(path) == Format::hdf5;
  state_->source = (is_hdf5 ? hdf5_source : csv_source)(path, request);
  state_->info = state_->source->read_info();
}

TableReader::TableReader(TableReader&&) noexcept = default;
TableReader& TableReader::operator=(TableReader&&) noexcept = default;
TableReader::~TableReader() = default;

bool TableReader::has(std::string_view column) const {
  const auto found = std::ranges::find(state_->names, column);
  return found != state_->names.end() && state_->source->has(found - state_->names.begin());
}

std::span<const double> TableReader::next_row() {
  return state_->source->read(state_->row) ? state_->row : std::span<const double>();
}

std::string TableReader::where() const { return state_->source->where(); }

const std::optional<TableInfo>& TableReader::info() const { return state_->info; }

std::vector<Point> read_points(const std::filesystem::path& path) {
  TableReader table(path, {{"x", "y"}, {"frame", "point"}, /*allow_headerless=*/true});
  std::vector<Point> points;
  double first_frame = 0;
  for (auto row = table.next_row(); !row.empty(); row = table.next_row()) {
    if (points.empty()) first_frame = row[2];
    if (table.has("point") && std::islessgreater(row[2], first_frame)) continue;
    if (!std::isfinite(row[0]) || !std::isfinite(row[1])) {
      fail<FileError>("{}: a point needs a number for both x and y", table.where());
    }
    if (points.size() == kMaxPoints) {
      fail<FileError>("{}: it passes the limit of {} points", table.where(), kMaxPoints);
    }
    points.push_back({row[0], row[1]});
  }
  if (points.empty()) fail_file(path, "it has no points");
  return points;
}

}  // namespace tiepoint
