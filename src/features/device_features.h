// What a detector leaves in its context's memory.
#pragma once

#include <cstdint>

#include "tiepoint/features.h"

namespace tiepoint {

struct DeviceFeatures {
  Keypoint* keypoints = nullptr;
  // A row of bytes or floats for each keypoint, without gaps. Null for keypoints alone.
  std::uint8_t* descriptors = nullptr;
  // How many there are: never more than `capacity`. Rows from there on hold anything.
  int* count = nullptr;
  int capacity = 0;
};

}  // namespace tiepoint
