// When a point's reference no longer serves it.
#pragma once

#include <algorithm>

#include "track/field.h"

namespace tiepoint::tracking {

// For an accepted point: 1 or more calls for a new reference.
TIEPOINT_HD float wear_of(const Field& field, int index) {
  const Measurement& found = field.measurements[index];
  const Course& course = field.courses[index];
  const Site& site = field.sites[index];

  // The squared principal stretches sum to twice their product under any rotation, and to 2.5
  // times when one is double the other.
  const LocalMotion m = found.motion.since(site.base);
  const float area = m.dilation();
  const float stretches = square(1 + m.ux) + square(m.uy) + square(m.vx) + square(1 + m.vy);
  const float distortion = std::max(2 * (stretches / area - 2), (1 - area) / 0.4F);
  if (!course.fits_alike) return distortion;

  // Fine texture looks like noise and so excuses too much; its first match shows what is normal.
  const float excused = 0.04F + 2.5F * site.noise_share;
  const float normal = course.fresh_mismatch > 0 ? 0.1F + 1.5F * course.fresh_mismatch : excused;
  return std::max(distortion, found.mismatch / std::min(excused, normal));
}

}  // namespace tiepoint::tracking
