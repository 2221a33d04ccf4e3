#pragma once

#include "core/buffer.h"
#include "tiepoint/image.h"

namespace tiepoint {

// Makes grey pixels NaN where the mask is zero, and waits. Throws InputError for a mask that is
// empty or of another size.
void apply_mask(const Context& context, const Image& mask, const Plane<float>& grey);

}  // namespace tiepoint
