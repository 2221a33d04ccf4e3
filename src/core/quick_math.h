// Operations that take one instruction on either device. The standard forms take several on a GPU,
// to get the last bit, or NaN, right.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/portable.h"

namespace tiepoint::quick {

#ifdef __CUDA_ARCH__

TIEPOINT_HD float min(float a, float b) { return fminf(a, b); }
TIEPOINT_HD float max(float a, float b) { return fmaxf(a, b); }
TIEPOINT_HD float positive_fraction(float value) { return __saturatef(value); }
TIEPOINT_HD float divide(float a, float b) {
  asm("div.approx.ftz.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
TIEPOINT_HD float sqrt(float value) {
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

#else

// With a NaN, either value may result.
TIEPOINT_HD float min(float a, float b) { return std::min(a, b); }
TIEPOINT_HD float max(float a, float b) { return std::max(a, b); }
// max(value, 0), for a value that is at most 1.
TIEPOINT_HD float positive_fraction(float value) { return std::max(value, 0.0F); }
// Within two units of the last place. Subnormal numbers may count as 0.
TIEPOINT_HD float divide(float a, float b) { return a / b; }
TIEPOINT_HD float sqrt(float value) { return std::sqrt(value); }

#endif

}  // namespace tiepoint::quick
