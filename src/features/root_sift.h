// RootSIFT (Arandjelovic and Zisserman, 2012): Euclidean distance between the square roots of
// histograms that sum to one is their Hellinger distance.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/portable.h"

namespace tiepoint {

// The length of a byte descriptor, plain or root, as OpenCV and COLMAP have it.
inline constexpr float kByteDescriptorNorm = 512;

// A component of a unit vector as a descriptor's byte.
TIEPOINT_HD std::uint8_t descriptor_byte(float component) {
  return static_cast<std::uint8_t>(
      std::min(static_cast<int>(std::rint(kByteDescriptorNorm * component)), 255));
}

// The root form of one byte of a plain descriptor whose bytes add up to `sum`.
TIEPOINT_HD std::uint8_t root_sift_byte(int value, int sum) {
  return descriptor_byte(
      std::sqrt(static_cast<float>(value) / static_cast<float>(std::max(sum, 1))));
}

}  // namespace tiepoint
