// What one image shows of its pattern.
#pragma once

#include "tiepoint/speckle.h"

namespace tiepoint::speckle {

// Fills in the size, the contrast and the clipped shares.
SpeckleReport measure_pattern(const ImageView& image, const Image& mask, const Device& device);

}  // namespace tiepoint::speckle
