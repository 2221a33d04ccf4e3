// Points that lie on a rectangular grid, in whatever order they are listed and with any holes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/buffer.h"
#include "tiepoint/geometry.h"
#include "tiepoint/status.h"

namespace tiepoint::strain {

struct Lattice {
  int columns = 0;
  int rows = 0;
  std::vector<int> point_at;  // For each node, by rows; -1 where there is no point.
  std::vector<int> node_of;   // For each point.
};

// Nothing for scattered points, which include those on a grid with gaps all over.
std::optional<Lattice> find_lattice(std::span<const Point> points);

// The square of nodes around a point. A neighbour counts if a path of tracked points leads to it
// along rows and columns without turning back. So a line of lost points, straight or slanting, cuts
// off what is behind it, and a single one hardly matters.
struct LatticeWindows {
  Plane<const int> point_at;
  const int* node_of;
  int half;

  // Calls visit(neighbour) for those that count, and for the point itself.
  template <class Visit>
  TIEPOINT_HD void around(int point, const Status* status, const Visit& visit) const {
    const int column = node_of[point] % point_at.width;
    const int row = node_of[point] / point_at.width;
    const int first = std::max(column - half, 0);
    const int count = std::min(column + half + 1, point_at.width) - first;
    const std::uint64_t centre = std::uint64_t{1} << (column - first);

    // A bit for each node of the row that is reached, given those of the row before.
    const auto cross_row = [&](int y, std::uint64_t entries) {
      const int* points = &point_at.at(first, y);
      std::uint64_t tracked = 0;
      for (int i = 0; i < count; ++i) {
        if (points[i] >= 0 && status[points[i]] == Status::ok) tracked |= std::uint64_t{1} << i;
      }
      std::uint64_t reached = entries & tracked;
      for (std::uint64_t before = 0; reached != before;) {
        before = reached;
        reached |= ((reached & -centre) << 1U | (reached & (2 * centre - 1)) >> 1U) & tracked;
      }
      for (int i = 0; i < count; ++i) {
        if ((reached >> i & 1U) != 0) visit(points[i]);
      }
      return reached;
    };
    // The rows go from the middle one up, and then from there down.
    const int above = std::min(half, row);
    const int below = std::min(half, point_at.height - 1 - row);
    std::uint64_t middle = 0;
    std::uint64_t reached = centre;
    for (int i = 0; i <= above + below; ++i) {
      reached = cross_row(i <= above ? row - i : row + i - above, reached);
      if (i == 0) middle = reached;
      if (i == above) reached = middle;
    }
  }
};

}  // namespace tiepoint::strain
