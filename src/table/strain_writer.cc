#include <numeric>
#include <utility>

#include "table/formats.h"
#include "table/result_columns.h"
#include "tiepoint/strain_files.h"

namespace tiepoint {
namespace {

std::vector<Column> gauge_columns(const ScaleOptions& scale) {
  std::vector<Column> columns = {{"frame", SampleType::int32},
                                 {"gauge", SampleType::int32},
                                 {"length", SampleType::float64, "px"},
                                 {"strain", SampleType::float64},
                                 {"status", SampleType::uint8}};
  if (scale.pixel_size)
    columns.push_back({"length_" + scale.unit, SampleType::float64, scale.unit});
  return columns;
}

std::vector<Column> field_columns(const ScaleOptions& scale, bool with_motion) {
  std::vector<Column> columns = {{"frame", SampleType::int32},
                                 {"point", SampleType::int32},
                                 {"x", SampleType::float64, "px"},
                                 {"y", SampleType::float64, "px"}};
  add_strain_columns(columns, "status");
  const std::vector<std::string> lengths = {"x", "y", "u", "v"};
  if (with_motion) {
    for (const char* name : {"u", "v"}) columns.push_back({name, SampleType::float32, "px"});
  }
  for (int i = 0; scale.pixel_size && i < (with_motion ? 4 : 2); ++i) {
    columns.push_back({lengths[i] + '_' + scale.unit, SampleType::float32, scale.unit});
  }
  return columns;
}

}  // namespace

StrainWriter::StrainWriter(const std::filesystem::path& path, const StrainOptions& strain,
                           const ScaleOptions& scale, TableInfo info, const OutputOptions& options)
    : pixel_size_((check(scale), scale.pixel_size)),
      with_motion_(is_vtk_name(path)),
      table_(path,
             strain.gauges.empty() ? field_columns(scale, with_motion_) : gauge_columns(scale),
             std::move(info), options, strain.device.threads) {}

void StrainWriter::append(const FrameTracks& tracks, std::span<const std::int32_t> point_numbers,
                          const FrameStrains& strains) {
  if (!strains.gauges.empty()) {
    append_gauges(strains);
    return;
  }
  std::vector<Values> columns = {Values::repeated(strains.frame, tracks.x.size()), point_numbers,
                                 tracks.x, tracks.y};
  add_strain_values(columns, strains);
  if (with_motion_) columns.insert(columns.end(), {tracks.u, tracks.v});
  std::vector<std::vector<float>> lengths;
  if (pixel_size_) {
    lengths = {scaled(tracks.x, *pixel_size_), scaled(tracks.y, *pixel_size_)};
    if (with_motion_) {
      lengths.insert(lengths.end(),
                     {scaled(tracks.u, *pixel_size_), scaled(tracks.v, *pixel_size_)});
    }
  }
  columns.insert(columns.end(), lengths.begin(), lengths.end());
  table_.append(columns);
}

void StrainWriter::append_gauges(const FrameStrains& strains) {
  const std::size_t count = strains.gauges.size();
  std::vector<std::int32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  const GaugeReading& first = strains.gauges.front();
  std::vector<Values> columns = {Values::repeated(strains.frame, count),
                                 numbers,
                                 {&first.length, count, sizeof first},
                                 {&first.strain, count, sizeof first},
                                 {&first.status, count, sizeof first}};
  std::vector<double> lengths;
  if (pixel_size_) {
    for (const GaugeReading& gauge : strains.gauges) lengths.push_back(gauge.length * *pixel_size_);
    columns.emplace_back(lengths);
  }
  table_.append(columns);
}

}  // namespace tiepoint
