#include "strain/lattice.h"

#include <algorithm>
#include <cmath>

namespace tiepoint::strain {
namespace {

// Coordinates that differ by less, in pixels, are on one line of the grid.
constexpr double kSameLine = 0.02;
constexpr double kMostNodesPerPoint = 16;
// Of a grid with holes, this share of the points has a neighbour to the right and one below.
constexpr double kLeastLinkedShare = 2.0 / 3;

struct Axis {
  double first, step, count;

  [[nodiscard]] int index_of(double value) const {
    return static_cast<int>(std::lround((value - first) / step));
  }
};

std::optional<Axis> find_axis(std::span<const Point> points, double Point::* coordinate) {
  std::vector<double> values;
  for (const Point& point : points) {
    const double value = point.*coordinate;
    if (values.empty() || value != values.back()) values.push_back(value);
  }
  std::ranges::sort(values);
  const double extent = values.back() - values.front();
  if (extent < kSameLine) return std::nullopt;
  double least = extent;
  for (std::size_t i = 1; i < values.size(); ++i) {
    const double gap = values[i] - values[i - 1];
    if (gap >= kSameLine) least = std::min(least, gap);
  }
  const double steps = std::round(extent / least);
  const Axis axis{values.front(), extent / steps, steps + 1};
  const auto is_on_line = [&](double value) {
    return std::abs(value - axis.first - axis.step * axis.index_of(value)) < kSameLine;
  };
  if (axis.count > kMostNodesPerPoint * static_cast<double>(points.size())) return std::nullopt;
  return std::ranges::all_of(values, is_on_line) ? std::optional(axis) : std::nullopt;
}

bool is_well_linked(const Lattice& lattice) {
  if (lattice.point_at.size() == lattice.node_of.size()) return true;
  const auto linked = std::ranges::count_if(lattice.node_of, [&](int node) {
    const int right = node % lattice.columns + 1 < lattice.columns ? node + 1 : node;
    const int below = node / lattice.columns + 1 < lattice.rows ? node + lattice.columns : node;
    return lattice.point_at[right] >= 0 && lattice.point_at[below] >= 0;
  });
  return static_cast<double>(linked) >=
         kLeastLinkedShare * static_cast<double>(lattice.node_of.size());
}

}  // namespace

std::optional<Lattice> find_lattice(std::span<const Point> points) {
  const std::optional<Axis> across = find_axis(points, &Point::x);
  const std::optional<Axis> down = across ? find_axis(points, &Point::y) : std::nullopt;
  if (!across || !down ||
      across->count * down->count > kMostNodesPerPoint * static_cast<double>(points.size())) {
    return std::nullopt;
  }
  Lattice lattice{static_cast<int>(across->count), static_cast<int>(down->count)};
  lattice.point_at.assign(static_cast<std::size_t>(lattice.columns) * lattice.rows, -1);
  for (const Point& point : points) {
    const int node = down->index_of(point.y) * lattice.columns + across->index_of(point.x);
    if (lattice.point_at[node] >= 0) return std::nullopt;
    lattice.point_at[node] = static_cast<int>(lattice.node_of.size());
    lattice.node_of.push_back(node);
  }
  if (!is_well_linked(lattice)) return std::nullopt;
  return lattice;
}

}  // namespace tiepoint::strain
