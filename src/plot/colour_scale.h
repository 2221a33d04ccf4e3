// From values to colours.
#pragma once

#include <span>
#include <string>

#include "plot/canvas.h"

namespace tiepoint {

// The span of some values without the strays among them.
struct ValueRange {
  double low = 0;
  double high = 1;  // Always larger.
  // Whether there are values beyond each end.
  bool below = false;
  bool above = false;

  // From 0 to 1.
  [[nodiscard]] double share(double value) const;
};

// A value strays if it is further from the central 98% than half their span. NaN is passed over.
ValueRange robust_range(std::span<const float> values);

// Violet through teal to yellow for a share from 0 to 1, with lightness rising evenly.
Colour scale_colour(double share);

// The bar ends in a point on a side where values lie beyond the range.
void draw_colour_bar(Canvas& canvas, const Box& bar, const ValueRange& range,
                     const std::string& label);

}  // namespace tiepoint
