// The direction of a gradient, in a form that vectorises.
#pragma once

#include <cmath>

#include "core/quick_math.h"

namespace tiepoint {

// From +x towards +y, from 0 to 1. NaN for no gradient.
TIEPOINT_HD float turns_of(float dx, float dy) {
  const float across = std::abs(dx), down = std::abs(dy);
  // An odd polynomial gives the arc tangent over an eighth of a turn to 0.0007 radians.
  const float t = quick::divide(quick::min(across, down), quick::max(across, down));
  float turns = t * (0.158416F + t * t * (-0.045945F + t * t * 0.012626F));
  turns = down > across ? 0.25F - turns : turns;
  turns = dx < 0 ? 0.5F - turns : turns;
  return dy < 0 ? 1 - turns : turns;
}

}  // namespace tiepoint
