// A pyramid of box means, from which descriptors take their samples.
//
// Cell i of level j is the mean of the pixels from t (i - 1) up to t (i + 1), with t = 2^j, in x
// and in y. It is NaN if one of them is, so the pyramid also tells where the gaps are.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/buffer.h"

namespace tiepoint::surf_detail {

inline constexpr int kMaxMeanLevels = 10;

struct Means {
  // Each has a border of zeros.
  Plane<float> levels[kMaxMeanLevels];
  int count = 0;

  // The coarsest level whose cells are at most this far apart, or else the finest.
  [[nodiscard]] TIEPOINT_HD int level_for(float pitch) const {
    int level = 0;
    while (level + 1 < count && static_cast<float>(2 << level) <= pitch) ++level;
    return level;
  }

  // Whether a square holds an invalid pixel. One within a third of its side may count too.
  [[nodiscard]] TIEPOINT_HD bool has_gap(int left, int top, int side) const {
    const int level = level_for(static_cast<float>(side) / 6);
    const Plane<float>& cells = levels[level];
    const int last_x = std::min((left + side - 1) >> level, cells.width - 1);
    const int last_y = std::min((top + side - 1) >> level, cells.height - 1);
    float sum = 0;
    for (int y = std::max(top, 0) >> level; y <= last_y; y += 2) {
      for (int x = std::max(left, 0) >> level; x <= last_x; x += 2) {
        sum += cells.at(std::min(x + 1, cells.width - 1), std::min(y + 1, cells.height - 1));
      }
    }
    return std::isnan(sum);
  }
};

// Makes a level from the one before, with a step of 2, or the first from the image, with 1.
struct Average {
  Plane<const float> from;
  Plane<float> to;
  int step;

  // The two places along an axis that a cell is made of.
  [[nodiscard]] TIEPOINT_HD int first(int cell) const { return std::max(step * cell - 1, 0); }
  [[nodiscard]] TIEPOINT_HD int second(int cell, int size) const {
    return std::min(step * cell + step - 1, size - 1);
  }

  [[nodiscard]] TIEPOINT_HD float mean(int left, int right, int y) const {
    const float* upper = from.row(first(y));
    const float* lower = from.row(second(y, from.height));
    return ((upper[left] + upper[right]) + (lower[left] + lower[right])) / 4;
  }

  [[nodiscard]] TIEPOINT_HD float at(int x, int y) const {
    return mean(first(x), second(x, from.width), y);
  }
};

}  // namespace tiepoint::surf_detail
