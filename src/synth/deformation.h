// Where each point of a specimen goes in one frame, and where each pixel came from.
//
// Three maps follow each other: the crack opens, the smooth fields (the sine and the hole's) are
// added, and the result is moved by an affine map about the centre. The first and the last have
// inverses in closed form. The second is gentle enough to be undone by fixed-point iteration.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/portable.h"
#include "tiepoint/geometry.h"

namespace tiepoint::synth {

// The largest gradient that the smooth fields may have: each iteration then gains a bit or more.
inline constexpr double kMaxSlope = 0.5;

struct Linear {
  double xx = 1, xy = 0, yx = 0, yy = 1;

  TIEPOINT_HD Point operator()(double x, double y) const {
    return {xx * x + xy * y, yx * x + yy * y};
  }
};

// What a pixel shows.
struct Origin {
  Point point;     // Where it lay in frame 0.
  float coverage;  // The share of the pixel that is specimen, not hole or gap.
};

struct Deformation {
  Point centre, shift;
  Linear linear, inverse;
  Point sine;
  double wavenumber = 0;
  double hole_radius = 0;
  Point stretch;
  Point crack_tip;
  double crack_opening = 0;
  // Whether the smooth fields are anything but zero.
  bool bends = false;

  [[nodiscard]] TIEPOINT_HD Point destination(Point point) const {
    point.y += std::copysign(half_gap(point.x), point.y - crack_tip.y);
    const Point bend = smooth_fields(point);
    const Point moved = linear(point.x + bend.x - centre.x, point.y + bend.y - centre.y);
    return {moved.x + centre.x + shift.x, moved.y + centre.y + shift.y};
  }

  [[nodiscard]] TIEPOINT_HD Origin origin(double x, double y) const {
    const Point relative = inverse(x - centre.x - shift.x, y - centre.y - shift.y);
    Point point{relative.x + centre.x, relative.y + centre.y};
    if (bends) point = unbend(point);

    double coverage = 1;
    if (crack_opening > 0) {
      const double half = half_gap(point.x);
      const double below = point.y - crack_tip.y;
      coverage -= std::max(0.0, std::min(below + 0.5, half) - std::max(below - 0.5, -half));
      point.y -= std::clamp(below, -half, half);
    }
    if (hole_radius > 0) {
      // The rim fades over three pixels, so that it moves as smoothly as the pattern.
      const double rim = std::clamp((distance_from_centre(point) - hole_radius) / 3 + 1, 0.0, 1.0);
      coverage *= rim * rim * (3 - 2 * rim);
    }
    return {point, static_cast<float>(coverage)};
  }

  [[nodiscard]] TIEPOINT_HD double distance_from_centre(Point point) const {
    return std::sqrt(square(point.x - centre.x) + square(point.y - centre.y));
  }

 private:
  [[nodiscard]] TIEPOINT_HD double half_gap(double x) const {
    return crack_opening > 0 ? crack_opening / 2 * square(std::max(0.0, 1 - x / crack_tip.x)) : 0;
  }

  // What a hole of radius a adds to the uniform stretch of a plate in plane stress (Kirsch, 1898).
  // With z = r e^(it) from the centre, p = a^2 / r^2, m and d half the sum and difference of the
  // two strains, and k = (3 - nu) / (1 + nu):
  //   u + iv = p (2m z / (k - 1) + k d conj(z) + d (1 - p) z^3 / r^2).
  // Holding p at 1 continues the field into the hole.
  [[nodiscard]] TIEPOINT_HD Point hole_field(double x, double y) const {
    constexpr double kPoisson = 0.3;
    constexpr double kKolosov = (3 - kPoisson) / (1 + kPoisson);
    const double inverse_r2 = 1 / std::max(x * x + y * y, square(hole_radius));
    const double p = square(hole_radius) * inverse_r2;
    const double d = (stretch.x - stretch.y) / 2;
    const double radial = (stretch.x + stretch.y) / (kKolosov - 1);
    const double cubic = d * (1 - p) * inverse_r2;
    return {p * x * (radial + kKolosov * d + cubic * (x * x - 3 * y * y)),
            p * y * (radial - kKolosov * d + cubic * (3 * x * x - y * y))};
  }

  [[nodiscard]] TIEPOINT_HD Point smooth_fields(Point point) const {
    const Point hole =
        hole_radius > 0 ? hole_field(point.x - centre.x, point.y - centre.y) : Point{};
    const double wave = sine.x != 0 || sine.y != 0 ? std::sin(wavenumber * point.x) : 0;
    return {hole.x + sine.x * wave, hole.y + sine.y * wave};
  }

  // Solves point + smooth_fields(point) = target.
  [[nodiscard]] TIEPOINT_HD Point unbend(Point target) const {
    constexpr int kMaxIterations = 60;
    constexpr double kTolerance = 1e-6;
    Point point = target;
    for (int i = 0; i < kMaxIterations; ++i) {
      const Point bend = smooth_fields(point);
      const Point last = point;
      point = {target.x - bend.x, target.y - bend.y};
      if (std::abs(point.x - last.x) + std::abs(point.y - last.y) < kTolerance) break;
    }
    return point;
  }
};

}  // namespace tiepoint::synth
