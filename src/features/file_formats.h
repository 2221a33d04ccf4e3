// What the formats of feature files share, and the readers and writers of each.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string_view>

#include "tiepoint/feature_files.h"

namespace tiepoint {

struct KeypointField {
  const char* name;
  float Keypoint::* member;
  const char* unit;
};

inline constexpr std::array<KeypointField, 5> kKeypointFields = {
    {{"x", &Keypoint::x, "px"},
     {"y", &Keypoint::y, "px"},
     {"scale", &Keypoint::scale, "px"},
     {"angle", &Keypoint::angle, "rad"},
     {"response", &Keypoint::response, ""}}};
inline constexpr std::size_t kRequiredFields = 3;

// The property of a record that says whether the descriptors are RootSIFT.
inline constexpr const char* kRootProperty = "root";
bool says_root(const std::optional<TableInfo>& info);

std::vector<Column> keypoint_columns();

// Readers leave descriptors in `floats`.
Features read_feature_arrays(const std::filesystem::path& path);
void write_feature_arrays(OutputFile& file, const FeaturesView& features, const TableInfo& info);

enum class TextDialect : std::uint8_t { lowe, colmap };

// Whether the first line is two whole numbers.
bool starts_with_counts(const std::filesystem::path& path);
Features read_feature_text(const std::filesystem::path& path, TextDialect dialect);
void write_feature_text(OutputFile& file, const FeaturesView& features, TextDialect dialect);

}  // namespace tiepoint
