// Whether the straight line between two points stays on the specimen.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/buffer.h"
#include "tiepoint/geometry.h"
#include "tiepoint/image.h"

namespace tiepoint::strain {

struct Sight {
  // Each pixel's distance along the farther axis to a masked one, up to 255. Null without a mask.
  Plane<const std::uint8_t> clearance;

  [[nodiscard]] TIEPOINT_HD bool is_masked(Point point) const {
    return clearance.data != nullptr && clearance.at(column_of(point.x), row_of(point.y)) == 0;
  }

  // No masked pixel lies within this many pixels of the point, along either axis.
  [[nodiscard]] TIEPOINT_HD double room_around(Point point) const {
    if (clearance.data == nullptr) return kInfinity;
    return clearance.at(column_of(point.x), row_of(point.y)) - 2;
  }

  // Strides as far as the clearance allows, and pixel by pixel beside the mask.
  [[nodiscard]] TIEPOINT_HD bool is_clear(Point from, Point to) const {
    if (clearance.data == nullptr) return true;
    const double length = std::max({std::abs(to.x - from.x), std::abs(to.y - from.y), 1.0});
    int column = column_of(from.x);
    int row = row_of(from.y);
    for (double done = 0; done < length;) {
      const int room = clearance.at(column, row);
      done = std::min(done + std::max(room - 1, 1), length);
      const int next_column = column_of(from.x + (to.x - from.x) * (done / length));
      const int next_row = row_of(from.y + (to.y - from.y) * (done / length));
      // A diagonal step must not slip between two pixels of a slanting slit.
      const bool slips =
          room <= 1 && clearance.at(next_column, row) == 0 && clearance.at(column, next_row) == 0;
      if (slips || clearance.at(next_column, next_row) == 0) return false;
      column = next_column;
      row = next_row;
    }
    return true;
  }

  [[nodiscard]] TIEPOINT_HD int column_of(double x) const {
    return static_cast<int>(std::clamp(x + 0.5, 0.0, clearance.width - 1.0));
  }
  [[nodiscard]] TIEPOINT_HD int row_of(double y) const {
    return static_cast<int>(std::clamp(y + 0.5, 0.0, clearance.height - 1.0));
  }
};

// The bytes of Sight::clearance, in host memory. Throws InputError for a mask that leaves nothing.
Image clearance_of(const Image& mask);

}  // namespace tiepoint::strain
