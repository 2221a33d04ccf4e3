// The transform through the fewest pairs that fix it, unless they are degenerate.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "core/portable.h"
#include "tiepoint/fit.h"

namespace tiepoint {

TIEPOINT_HD constexpr int parameter_count(Model model) {
  return model == Model::homography ? 8 : model == Model::affine ? 6 : static_cast<int>(model) + 2;
}

TIEPOINT_HD constexpr int sample_size(Model model) { return (parameter_count(model) + 1) / 2; }

TIEPOINT_HD double squared_distance(Point a, Point b) {
  return square(a.x - b.x) + square(a.y - b.y);
}

// Only the first sample_size(model) pairs count.
using Sample = std::array<PointPair, 4>;

// A model that squeezes one direction this much more than another, or one part of the sample this
// much more than another, has collapsed: it fits many points by sending them to one place.
inline constexpr double kCollapse = 20;

// Whether each corner of a triangle is farther than `clearance` from the opposite side.
TIEPOINT_HD bool is_open(Point a, Point b, Point c, double clearance) {
  const double twice_area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
  const double longest =
      std::max(squared_distance(a, b), std::max(squared_distance(b, c), squared_distance(c, a)));
  return square(twice_area) > square(clearance) * longest;
}

// The Jacobian J of a map has singular values s and t with |J|^2 / |det J| = s / t + t / s.
TIEPOINT_HD bool keeps_shape(const Transform& map, Point at) {
  const auto& h = map.h;
  const Point image = map(at);
  const double xx = h[0] - h[6] * image.x;
  const double xy = h[1] - h[7] * image.x;
  const double yx = h[3] - h[6] * image.y;
  const double yy = h[4] - h[7] * image.y;
  return xx * xx + xy * xy + yx * yx + yy * yy < kCollapse * std::abs(xx * yy - xy * yx);
}

// As complex numbers, to = z from + t with z = (to1 - to0) / (from1 - from0).
TIEPOINT_HD bool solve_two_pairs(const Sample& sample, bool rigid, double threshold,
                                 Transform& map) {
  const PointPair& a = sample[0];
  const PointPair& b = sample[1];
  const Point from{b.from.x - a.from.x, b.from.y - a.from.y};
  const Point to{b.to.x - a.to.x, b.to.y - a.to.y};
  const double from_length = std::sqrt(squared_distance(from, {}));
  const double to_length = std::sqrt(squared_distance(to, {}));
  if (!(from_length > 0 && to_length > 2 * threshold)) return false;
  if (rigid && std::abs(from_length - to_length) > 2 * threshold) return false;
  const double norm = from_length * (rigid ? to_length : from_length);
  const double re = (from.x * to.x + from.y * to.y) / norm;
  const double im = (from.x * to.y - from.y * to.x) / norm;
  map = Transform::shift((a.to.x + b.to.x) / 2, (a.to.y + b.to.y) / 2) *
        Transform{{re, -im, 0, im, re, 0, 0, 0, 1}} *
        Transform::shift(-(a.from.x + b.from.x) / 2, -(a.from.y + b.from.y) / 2);
  return true;
}

// The map that takes (0, 0), (1, 0) and (0, 1) to three points.
TIEPOINT_HD Transform triangle_frame(Point a, Point b, Point c) {
  return {{b.x - a.x, c.x - a.x, a.x, b.y - a.y, c.y - a.y, a.y, 0, 0, 1}};
}

// In the frames of the two triangles, a homography that holds the corners is one that multiplies
// barycentric coordinates by three weights. The fourth pair gives their ratios.
TIEPOINT_HD bool solve_perspective(Point from, Point to, Transform& map) {
  const double a = (1 - to.x - to.y) / (1 - from.x - from.y);
  const double b = to.x / from.x / a;
  const double c = to.y / from.y / a;
  // The weights are the corners' depths. A change of sign would fold the plane between them.
  const double least = std::min(1.0, std::min(b, c));
  const double most = std::max(1.0, std::max(b, c));
  map = {{b, 0, 0, 0, c, 0, b - 1, c - 1, 1}};
  return a > 0 && b > 0 && c > 0 && most < kCollapse * least;
}

TIEPOINT_HD bool solve_triangle(const Sample& sample, bool perspective, double threshold,
                                Transform& map) {
  const auto& [a, b, c, d] = sample;
  if (!is_open(a.from, b.from, c.from, 0) || !is_open(a.to, b.to, c.to, threshold)) return false;
  const Transform out_of_first = triangle_frame(a.from, b.from, c.from).inverse();
  const Transform into_second = triangle_frame(a.to, b.to, c.to);
  Transform between;
  if (perspective &&
      !(is_open(a.to, b.to, d.to, threshold) && is_open(a.to, c.to, d.to, threshold) &&
        is_open(b.to, c.to, d.to, threshold) &&
        solve_perspective(out_of_first(d.from), into_second.inverse()(d.to), between))) {
    return false;
  }
  map = into_second * between * out_of_first;
  return keeps_shape(map, a.from) && keeps_shape(map, b.from) && keeps_shape(map, c.from);
}

// False if the points are within `threshold` of coinciding or of lying on a line, are not finite,
// or give a collapsed model.
TIEPOINT_HD bool solve_minimal(Model model, const Sample& sample, double threshold,
                               Transform& map) {
  if (model == Model::translation) {
    map = Transform::shift(sample[0].to.x - sample[0].from.x, sample[0].to.y - sample[0].from.y);
    return std::isfinite(map.h[2] + map.h[5]);
  }
  if (model <= Model::similarity) {
    return solve_two_pairs(sample, model == Model::rigid, threshold, map);
  }
  return solve_triangle(sample, model == Model::homography, threshold, map);
}

}  // namespace tiepoint
