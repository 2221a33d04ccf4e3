// The fine detail of one level of a scene, as a small image for patches to be searched in.
//
// Shading is taken out: it often stays put while the scene moves, and makes all patches look alike.
// A view of a large level shows only a cell around each patch, so its size is bounded.
#pragma once

#include <cmath>

#include "core/buffer.h"
#include "tiepoint/transform.h"

namespace tiepoint::alignment {

// How one axis of a view is cut from a level.
struct ViewAxis {
  int cells;
  int pitch;  // Of the cells in the view.
  int gap;    // The pixels of the level that are left out between cells.
  int size;   // Of the view.

  [[nodiscard]] TIEPOINT_HD int in_level(int at) const { return at + at / pitch * gap + gap / 2; }
  [[nodiscard]] int centre(int cell) const {
    return (size - cells * pitch + pitch) / 2 + cell * pitch;
  }
};

// NaN outside. Positions up to a pixel past the last take its value.
TIEPOINT_HD float linear_at(const Plane<const float>& image, float x, float y) {
  if (!(x >= 0 && y >= 0 && x < static_cast<float>(image.width) &&
        y < static_cast<float>(image.height))) {
    return kNan;
  }
  const int left = static_cast<int>(x);
  const int top = static_cast<int>(y);
  const int right = left + 1 < image.width ? left + 1 : left;
  const float across = x - static_cast<float>(left);
  const auto along = [&](const float* row) {
    return row[left] + across * (row[right] - row[left]);
  };
  const float upper = along(image.row(top));
  const float lower = along(image.row(top + 1 < image.height ? top + 1 : top));
  return upper + (y - static_cast<float>(top)) * (lower - upper);
}

struct DrawDetail {
  Plane<const float> source;
  float source_scale;          // Its pixels for each of the level's.
  Plane<const float> shading;  // Two levels up.
  // From the reference's level to this one.
  Transform map;
  ViewAxis across, down;
  Plane<float> view;

  // What is not there has no detail, so a view holds no invalid pixel.
  TIEPOINT_HD void operator()(int index) const {
    const int column = index % view.width;
    const int row = index / view.width;
    const Point at = map({1.0 * across.in_level(column), 1.0 * down.in_level(row)});
    const auto x = static_cast<float>(at.x);
    const auto y = static_cast<float>(at.y);
    const float value = linear_at(source, source_scale * x, source_scale * y);
    const float detail = value - linear_at(shading, x / 4, y / 4);
    // Nor is rounding error detail.
    view.at(column, row) = std::abs(detail) > 4e-7F * std::abs(value) ? detail : 0;
  }
};

}  // namespace tiepoint::alignment
