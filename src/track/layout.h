// Where the points are, and which are near each other.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/buffer.h"
#include "tiepoint/track.h"
#include "track/state.h"

namespace tiepoint::tracking {

struct Layout {
  std::vector<double> x, y;
  GridShape grid;
  double spacing;  // The typical distance between neighbours.
};

// The points that the options ask for in an image of this size. Throws InputError if there are
// none.
Layout lay_out(const TrackOptions& options, int width, int height);

// Square cells over the points. Each names the point nearest to its centre, or a point of a cell
// close by, so that neighbours are found alike in grids and in scattered points.
struct CellMap {
  const int* points;
  int columns, rows;
  Position first;  // The centre of the first cell.
  float per_pixel;

  // The point of the cell (dx, dy) cells from the one that holds `place`; -1 if there is none.
  [[nodiscard]] TIEPOINT_HD int point_near(Position place, int dx, int dy) const {
    const int column = column_of(place) + dx;
    const int row = row_of(place) + dy;
    const bool inside = column >= 0 && row >= 0 && column < columns && row < rows;
    const int point = points[inside ? row * columns + column : 0];
    return inside ? point : -1;
  }
  [[nodiscard]] TIEPOINT_HD int column_of(Position place) const {
    return static_cast<int>(std::rint((place.x - first.x) * per_pixel));
  }
  [[nodiscard]] TIEPOINT_HD int row_of(Position place) const {
    return static_cast<int>(std::rint((place.y - first.y) * per_pixel));
  }
};

class Cells {
 public:
  // Empty cells take the point of a cell up to `spread` cells away.
  Cells(const Context& context, const std::vector<Position>& places, double side, int spread);

  [[nodiscard]] const CellMap& map() const { return map_; }

 private:
  Buffer<int> points_;
  CellMap map_{};
};

}  // namespace tiepoint::tracking
