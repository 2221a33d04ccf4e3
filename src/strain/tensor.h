// From a displacement gradient to strain.
#pragma once

#include <cmath>

#include "core/portable.h"
#include "tiepoint/strain.h"

namespace tiepoint::strain {

struct Tensor {
  double xx, yy, xy;
  double first, second;  // The principal values.

  [[nodiscard]] TIEPOINT_HD double von_mises() const {
    return std::sqrt(4.0 / 3 * (first * first + first * second + second * second));
  }
};

// The strain along a line, from its Green-Lagrange strain (s^2 - 1) / 2.
TIEPOINT_HD double in_measure(StrainMeasure measure, double green) {
  if (measure == StrainMeasure::green_lagrange) return green;
  if (measure == StrainMeasure::hencky) return std::log1p(2 * green) / 2;
  return 2 * green / (std::sqrt(1 + 2 * green) + 1);
}

// With F = I + H, Green's tensor is (F'F - I) / 2, which holds no rotation. The other measures have
// its principal axes, and their own function of its principal values.
TIEPOINT_HD Tensor tensor_of(StrainMeasure measure, double ux, double uy, double vx, double vy) {
  const double xx = ux + (ux * ux + vx * vx) / 2;
  const double yy = vy + (uy * uy + vy * vy) / 2;
  const double xy = (uy + vx + ux * uy + vx * vy) / 2;
  const double half_difference = (xx - yy) / 2;
  const double radius = std::sqrt(square(half_difference) + square(xy));
  const double first = in_measure(measure, (xx + yy) / 2 + radius);
  const double second = in_measure(measure, (xx + yy) / 2 - radius);
  const double mean = (first + second) / 2;
  const double gain = radius > 0 ? (first - second) / (2 * radius) : 0;
  return {mean + gain * half_difference, mean - gain * half_difference, gain * xy, first, second};
}

}  // namespace tiepoint::strain
