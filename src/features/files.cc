#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "features/file_formats.h"
#include "io/file.h"
#include "tiepoint/sift.h"

namespace tiepoint {
namespace {

std::string descriptor_column(int index) { return fmt::format("d{}", index); }

std::vector<Column> table_columns(const DescriptorKind& kind) {
  std::vector<Column> columns = keypoint_columns(kind);
  for (int i = 0; i < kind.length; ++i) columns.push_back({descriptor_column(i), kind.type});
  std::rotate(columns.begin() + kUsualFields, columns.end() - kind.length, columns.end());
  return columns;
}

void write_table(TableWriter& table, const FeaturesView& features, const DescriptorKind& kind) {
  // The writer copies what it is given, so a large set goes in pieces.
  constexpr std::size_t kRows = 1 << 14;
  const std::size_t length = features.descriptor_length;
  for (std::size_t first = 0; first < features.keypoints.size(); first += kRows) {
    const std::size_t rows = std::min(kRows, features.keypoints.size() - first);
    std::vector<Values> columns;
    columns.reserve(kKeypointFields.size() + length);
    for (const KeypointField& field : fields_of(kind)) {
      columns.emplace_back(&(features.keypoints[first].*field.member), rows, sizeof(Keypoint));
    }
    const auto add_descriptors = [&]<class T>(std::span<const T> values) {
      for (std::size_t i = 0; i < length && !values.empty(); ++i) {
        columns.emplace_back(&values[first * length + i], rows, length * sizeof(T));
      }
    };
    add_descriptors(features.bytes);
    add_descriptors(features.floats);
    std::rotate(columns.begin() + kUsualFields, columns.end() - kind.length, columns.end());
    table.append(columns);
  }
  table.finish();
}

TableRequest table_request() {
  TableRequest request;
  for (std::size_t i = 0; i < kKeypointFields.size(); ++i) {
    (i < kRequiredFields ? request.required : request.optional)
        .emplace_back(kKeypointFields.at(i).name);
  }
  for (int i = 0; i <= kMaxDescriptorLength; ++i) request.optional.push_back(descriptor_column(i));
  return request;
}

Features read_table(const std::filesystem::path& path) {
  TableReader table(path, table_request());
  Features features{.root = says_root(table.info())};
  for (int i = 0; i <= kMaxDescriptorLength; ++i) {
    if (!table.has(descriptor_column(i))) continue;
    if (i != features.descriptor_length) {
      fail_file(path,
                fmt::format("it has the column d{} but not d{}", i, features.descriptor_length));
    }
    ++features.descriptor_length;
  }
  for (auto row = table.next_row(); !row.empty(); row = table.next_row()) {
    Keypoint& keypoint = features.keypoints.emplace_back();
    for (std::size_t i = 0; i < kKeypointFields.size(); ++i) {
      keypoint.*kKeypointFields.at(i).member = static_cast<float>(row[i]);
    }
    if (std::isnan(keypoint.laplacian)) keypoint.laplacian = 0;
    const auto descriptor = row.subspan(kKeypointFields.size(), features.descriptor_length);
    features.floats.insert(features.floats.end(), descriptor.begin(), descriptor.end());
  }
  return features;
}

Features read_any_format(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".npz") return read_feature_arrays(path);
  if (extension == ".key") return read_feature_text(path, TextDialect::lowe);
  if (extension == ".txt" && starts_with_counts(path)) {
    return read_feature_text(path, TextDialect::colmap);
  }
  return read_table(path);
}

void check_text_format(const std::filesystem::path& path, const DescriptorKind& kind) {
  if (kind.length != kSiftDescriptorLength || kind.type != SampleType::uint8) {
    fail<OptionError>("{}: this format needs SIFT's descriptors of 128 bytes; use .csv or .npz",
                      path.string());
  }
  if (kind.root && extension_of(path) == ".key") {
    fail<OptionError>("{}: Lowe's format holds plain descriptors, not root ones", path.string());
  }
}

}  // namespace

std::vector<Column> keypoint_columns(const DescriptorKind& kind) {
  std::vector<Column> columns;
  columns.reserve(kKeypointFields.size());
  for (const KeypointField& field : fields_of(kind)) {
    columns.push_back({field.name, SampleType::float32, field.unit});
  }
  return columns;
}

bool says_root(const std::optional<TableInfo>& info) {
  const Settings::value_type root{kRootProperty, true};
  return info && std::ranges::find(info->properties, root) != info->properties.end();
}

struct FeatureWriter::State {
  DescriptorKind kind;
  TableInfo info;
  // One of these.
  std::optional<TableWriter> table;
  std::optional<OutputFile> file;
};

FeatureWriter::FeatureWriter(const std::filesystem::path& path, const DescriptorKind& kind,
                             TableInfo info, const OutputOptions& options, int threads)
    : state_(std::make_unique<State>()) {
  state_->kind = kind;
  info.properties.emplace_back(kRootProperty, kind.root);
  const std::string extension = extension_of(path);
  if (path.empty() || extension == ".csv" || extension == ".h5") {
    state_->table.emplace(path, table_columns(kind), std::move(info), options, threads);
    return;
  }
  if (extension == ".key" || extension == ".txt") {
    check_text_format(path, kind);
  } else if (extension != ".npz") {
    fail<OptionError>("{}: features are written as .csv, .h5, .npz, .key (Lowe) or .txt (COLMAP)",
                      path.string());
  }
  state_->info = std::move(info);
  state_->file.emplace(path, options);
}

FeatureWriter::FeatureWriter(FeatureWriter&&) noexcept = default;
FeatureWriter& FeatureWriter::operator=(FeatureWriter&&) noexcept = default;
FeatureWriter::~FeatureWriter() = default;

TableInfo& FeatureWriter::info() { return state_->table ? state_->table->info() : state_->info; }

void FeatureWriter::write(const FeaturesView& features) {
  check(features);
  const DescriptorKind given = descriptor_kind(features);
  const DescriptorKind& kind = state_->kind;
  if (!features.keypoints.empty() &&
      (given.length != kind.length || given.type != kind.type || given.root != kind.root)) {
    fail<InputError>("the descriptors are not of the kind that the file was opened for");
  }
  if (state_->table) {
    write_table(*state_->table, features, kind);
    return;
  }
  OutputFile& file = *state_->file;
  const std::string extension = extension_of(file.path());
  if (extension == ".npz") {
    write_feature_arrays(file, features, kind, state_->info);
  } else {
    write_feature_text(file, features,
                       extension == ".key" ? TextDialect::lowe : TextDialect::colmap);
  }
  file.commit();
}

void write_features(const std::filesystem::path& path, const FeaturesView& features,
                    const OutputOptions& options) {
  FeatureWriter(path, descriptor_kind(features), {.kind = "features"}, options).write(features);
}

bool is_feature_file(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  if (extension != ".h5") {
    return extension == ".csv" || extension == ".tsv" || extension == ".npz" ||
           extension == ".key" || extension == ".txt";
  }
  try {
    return TableReader(path, table_request()).info().has_value();
  } catch (const FileError&) {
    return false;  // Reading it as an image will say what is wrong, if anything is.
  }
}

Features read_features(const std::filesystem::path& path) {
  Features features = read_any_format(path);
  try {
    check(features);
  } catch (const InputError& error) {
    fail_file(path, error.what());
  }
  const auto is_byte = [](float value) {
    return value >= 0 && value <= UINT8_MAX && value == std::floor(value);
  };
  if (std::ranges::all_of(features.floats, is_byte)) {
    features.bytes.assign(features.floats.begin(), features.floats.end());
    features.floats = std::vector<float>();
  }
  return features;
}

}  // namespace tiepoint
