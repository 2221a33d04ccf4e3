// Features as an .npz archive: an array for each field of a keypoint, and the descriptors.
#include "core/fail.h"
#include "core/portable.h"
#include "features/file_formats.h"
#include "io/file.h"
#include "io/npz.h"
#include "table/metadata.h"

namespace tiepoint {
namespace {

constexpr const char* kDescriptors = "descriptors";
// The record that a table has beside it, as JSON text.
constexpr const char* kRecord = "json";

}  // namespace

void write_feature_arrays(OutputFile& file, const FeaturesView& features,
                          const DescriptorKind& kind, const TableInfo& info) {
  const std::size_t count = features.keypoints.size();
  NpzWriter archive(file);
  std::vector<float> column(count);
  for (const KeypointField& field : fields_of(kind)) {
    for (std::size_t i = 0; i < count; ++i) column[i] = features.keypoints[i].*field.member;
    archive.add(field.name, SampleType::float32, {count}, std::as_bytes(std::span(column)));
  }
  if (kind.length > 0) {
    archive.add(
        kDescriptors, kind.type, {count, static_cast<std::size_t>(kind.length)},
        kind.type == SampleType::uint8 ? as_bytes(features.bytes) : as_bytes(features.floats));
  }
  archive.add_text(kRecord, metadata_json(info, keypoint_columns(kind), /*complete=*/true));
  archive.finish();
}

Features read_feature_arrays(const std::filesystem::path& path) {
  NpzReader archive(path);
  Features features;
  if (const auto record = archive.text(kRecord))
    features.root = says_root(parse_metadata(*record, path));
  for (std::size_t i = 0; i < kKeypointFields.size(); ++i) {
    const KeypointField& field = kKeypointFields.at(i);
    const std::optional<NpzReader::Numbers> column = archive.numbers(field.name);
    if (!column && i < kRequiredFields)
      fail_file(path, fmt::format("it has no array {}", field.name));
    if (!column) continue;
    if (i == 0) features.keypoints.resize(column->values.size(), {.angle = kNan, .response = kNan});
    if (column->shape != std::vector{features.keypoints.size()}) {
      fail_file(path, fmt::format("{} must have one axis, as long as that of x", field.name));
    }
    for (std::size_t row = 0; row < features.keypoints.size(); ++row) {
      features.keypoints[row].*field.member = column->values[row];
    }
  }
  if (std::optional<NpzReader::Numbers> descriptors = archive.numbers(kDescriptors)) {
    const std::vector<std::size_t>& shape = descriptors->shape;
    if (shape.size() != 2 || shape[0] != features.keypoints.size() ||
        shape[1] > kMaxDescriptorLength) {
      fail_file(path,
                fmt::format("{} must have a row of up to {} values for each of the {} keypoints",
                            kDescriptors, kMaxDescriptorLength, features.keypoints.size()));
    }
    features.descriptor_length = static_cast<int>(shape[1]);
    features.floats = std::move(descriptors->values);
  }
  return features;
}

}  // namespace tiepoint
