#pragma once

namespace tiepoint {

// A position in pixels: x is the column and y the row.
struct Point {
  double x = 0;
  double y = 0;
};

}  // namespace tiepoint
