// How surprising a match would be between unrelated images.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/portable.h"

namespace tiepoint::tracking {

// No match below this is believed, whatever its neighbours say.
inline constexpr float kLeastZncc = 0.4F;

// 1 - zncc, which interpolation alone keeps above zero.
TIEPOINT_HD float mismatch_of(float zncc) { return std::max(1 - zncc, 2e-5F); }

// Minus the logarithm of that chance. For N independent samples and p fitted parameters it is
// (N - p) L / 2, with L = -ln(1 - zncc^2). The closer the match, the more of the texture's faint,
// fine detail has to agree too, so N grows with L.
TIEPOINT_HD float evidence_of(float zncc, float samples, float pixels, int parameters) {
  const float depth = -std::log(mismatch_of(zncc) * (1 + zncc));
  const float agreeing = std::min(samples * (1 + depth / 4), pixels);
  return std::max(agreeing - static_cast<float>(parameters), 0.0F) * depth / 2;
}

}  // namespace tiepoint::tracking
