#pragma once

#include <algorithm>

#include "core/buffer.h"

namespace tiepoint::sift_detail {

// Asks the processor for the pixels of a box that will be used soon. The box may leave the plane.
// Always inlined, since a compiler drops a call that seems to have no effect.
[[gnu::always_inline]] inline void prefetch(const Plane<const float>& plane, int left, int top,
                                            int width, int height) {
  constexpr int kLine = 16;
  const int right = std::min(left + width, plane.width);
  const int bottom = std::min(top + height, plane.height);
  for (int x = std::max(left, 0) / kLine * kLine; x < right; x += kLine) {
    for (int y = std::max(top, 0); y < bottom; ++y) __builtin_prefetch(&plane.at(x, y), 0, 2);
  }
}

}  // namespace tiepoint::sift_detail
