#include "strain/gauge.h"

#include <limits>
#include <optional>

#include "core/fail.h"
#include "strain/tensor.h"

namespace tiepoint::strain {
namespace {

// An end this near to a point, in pixels, is on it.
constexpr double kOnPoint = 1e-3;
// An end may be this many spacings from its point.
constexpr double kReach = 1.5;

Point place_of(const FrameTracks& tracks, std::size_t point) {
  return {tracks.x[point], tracks.y[point]};
}

double distance(Point a, Point b) { return std::sqrt(square(a.x - b.x) + square(a.y - b.y)); }

// The distance within which a point has four others, or else all of them.
double spacing_at(const FrameTracks& tracks, std::size_t point) {
  std::vector<double> distances(tracks.x.size());
  for (std::size_t i = 0; i < distances.size(); ++i) {
    distances[i] = distance(place_of(tracks, i), place_of(tracks, point));
  }
  const auto fourth = distances.begin() + std::min<std::ptrdiff_t>(4, std::ssize(distances) - 1);
  std::ranges::nth_element(distances, fourth);
  return *fourth;
}

}  // namespace

Extensometer::Extensometer(const Gauge& gauge, const FrameTracks& reference, const Sight& sight)
    : ends_{tie(gauge.from, reference, sight), tie(gauge.to, reference, sight)} {}

Extensometer::End Extensometer::tie(Point place, const FrameTracks& reference, const Sight& sight) {
  if (sight.is_masked(place)) {
    fail<InputError>("the gauge's end ({}, {}) is masked", place.x, place.y);
  }
  std::optional<std::size_t> nearest;
  double least = kInfinity;
  for (std::size_t i = 0; i < reference.x.size(); ++i) {
    const double away = distance(place, place_of(reference, i));
    if (away < least && reference.status[i] == Status::ok &&
        sight.is_clear(place, place_of(reference, i))) {
      nearest = i;
      least = away;
    }
  }
  if (!nearest) fail<InputError>("the gauge's end ({}, {}) has no tracked point", place.x, place.y);
  const Point point = place_of(reference, *nearest);
  if (least > kOnPoint + kReach * spacing_at(reference, *nearest)) {
    fail<InputError>("the gauge's end ({}, {}) is too far from the nearest tracked point, ({}, {})",
                     place.x, place.y, point.x, point.y);
  }
  return {place, *nearest,
          least < kOnPoint ? Point{} : Point{place.x - point.x, place.y - point.y}};
}

GaugeReading Extensometer::read(const FrameTracks& tracks, const FrameStrains& strains,
                                StrainMeasure measure) const {
  std::array<Point, 2> moved;
  for (std::size_t i = 0; i < moved.size(); ++i) {
    const auto& [place, point, offset] = ends_.at(i);
    const bool on_point = offset.x == 0 && offset.y == 0;
    const Status status = (on_point ? tracks.status : strains.status)[point];
    if (status != Status::ok) return {kNan, kNan, status};
    const DisplacementGradient slope = on_point ? DisplacementGradient{} : strains.gradient[point];
    moved.at(i) = {place.x + tracks.u[point] + slope.ux * offset.x + slope.uy * offset.y,
                   place.y + tracks.v[point] + slope.vx * offset.x + slope.vy * offset.y};
  }
  const double length = distance(moved[0], moved[1]);
  const double stretch = length / distance(ends_[0].place, ends_[1].place);
  return {length, in_measure(measure, (square(stretch) - 1) / 2), Status::ok};
}

}  // namespace tiepoint::strain
