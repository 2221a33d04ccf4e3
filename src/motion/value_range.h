// Fitting 32-bit and floating-point samples into the 16 bits that are searched.
#pragma once

#include <algorithm>

#include "core/buffer.h"
#include "motion/pixel_rules.h"

namespace tiepoint::block_motion {

// Empty at first. NaN is left out.
struct ValueRange {
  float low = kInfinity;
  float high = -kInfinity;

  [[nodiscard]] TIEPOINT_HD ValueRange with(const ValueRange& other) const {
    return {other.low < low ? other.low : low, other.high > high ? other.high : high};
  }
  [[nodiscard]] double span() const { return high > low ? double{high} - low : 0; }
};

// The range of each square patch of a plane.
struct MeasurePatches {
  Plane<const float> grey;
  int side;
  ValueRange* ranges;

  TIEPOINT_HD void operator()(int index) const {
    const int columns = ceil_div(grey.width, side);
    const int left = index % columns * side;
    const int top = index / columns * side;
    ValueRange range;
    for (int y = top; y < std::min(top + side, grey.height); ++y) {
      for (int x = left; x < std::min(left + side, grey.width); ++x) {
        range = range.with({grey.at(x, y), grey.at(x, y)});
      }
    }
    ranges[index] = range;
  }
};

// The range of the valid values, but for hot pixels that lie far beyond the rest. Waits.
ValueRange measure_range(const Context& context, const Plane<const float>& grey);

// Levels that spread a range over at least 14 bits, but keep whole numbers whole.
Levels levels_for(const ValueRange& range, bool whole_numbers);

}  // namespace tiepoint::block_motion
