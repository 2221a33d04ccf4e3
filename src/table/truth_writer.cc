#include <cstdint>
#include <utility>

#include "core/fail.h"
#include "tiepoint/track_files.h"

namespace tiepoint {
namespace {

std::vector<Point> truth_points(const SynthOptions& image, const TruthOptions& truth) {
  if (truth.step < 1 || truth.step > kMaxImageSide) {
    fail<OptionError>("step is {}; it must be from 1 to {}", truth.step, kMaxImageSide);
  }
  if (truth.points) return *truth.points;
  std::vector<Point> points;
  for (int y = 0; y < image.height; y += truth.step) {
    for (int x = 0; x < image.width; x += truth.step) points.push_back({1.0 * x, 1.0 * y});
  }
  return points;
}

std::vector<Column> truth_columns() {
  std::vector<Column> columns = {{"frame", SampleType::int32}, {"point", SampleType::int32}};
  for (const char* name : {"x", "y", "u", "v"})
    columns.push_back({name, SampleType::float64, "px"});
  return columns;
}

}  // namespace

TruthWriter::TruthWriter(const std::filesystem::path& path, Specimen specimen,
                         const TruthOptions& truth, TableInfo info, const OutputOptions& options)
    : specimen_(std::move(specimen)),
      points_(truth_points(specimen_.options(), truth)),
      table_(path, truth_columns(), std::move(info), options, specimen_.options().device.threads) {
  if (points_.empty()) fail<InputError>("there are no points");
  table_.info().device = name(specimen_.options().device);
}

void TruthWriter::append(int frame) {
  std::vector<std::int32_t> numbers;
  std::vector<Point> moves;
  for (const Point& point : points_) {
    numbers.push_back(static_cast<std::int32_t>(numbers.size()));
    moves.push_back(specimen_.truth(frame, point));
  }
  const auto column = [&](const double& first) {
    return Values(&first, moves.size(), sizeof(Point));
  };
  table_.append({Values::repeated(frame, moves.size()), numbers, column(points_[0].x),
                 column(points_[0].y), column(moves[0].x), column(moves[0].y)});
}

}  // namespace tiepoint
