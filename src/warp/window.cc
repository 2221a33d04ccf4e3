// The part of the reference's plane that a warped stack shows.
#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "tiepoint/warp.h"

namespace tiepoint {
namespace {

constexpr std::array<std::string_view, 3> kExtentNames = {"reference", "crop", "pad"};

// A frame covers half a pixel past its outermost centres. A little less is safe from rounding.
constexpr double kReach = 0.49;

struct Bounds {
  double left, top, right, bottom;
};

// Moves the corner that is farthest outside the half-plane a x + b y + c >= 0 straight onto it.
void shrink_into(double a, double b, double c, Bounds& bounds) {
  double& x = a > 0 ? bounds.left : bounds.right;
  double& y = b > 0 ? bounds.top : bounds.bottom;
  const double step = std::min(a * x + b * y + c, 0.0) / (a * a + b * b);
  x -= step * a;
  y -= step * b;
}

void shrink_into_frame(const Transform& map, int width, int height, Bounds& bounds) {
  const auto& h = map.h;
  for (const int row : {0, 3}) {
    const double last = (row == 0 ? width : height) - 1 + kReach;
    shrink_into(h[row] + kReach * h[6], h[row + 1] + kReach * h[7], h[row + 2] + kReach * h[8],
                bounds);
    shrink_into(last * h[6] - h[row], last * h[7] - h[row + 1], last * h[8] - h[row + 2], bounds);
  }
}

void grow_around_frame(const Transform& map, int width, int height, Bounds& bounds) {
  for (const double x : {-kReach, width - 1 + kReach}) {
    for (const double y : {-kReach, height - 1 + kReach}) {
      const Point corner = map.inverse()({x, y});
      bounds = {std::min(bounds.left, corner.x), std::min(bounds.top, corner.y),
                std::max(bounds.right, corner.x), std::max(bounds.bottom, corner.y)};
    }
  }
}

}  // namespace

Extent parse_extent(std::string_view text) {
  return parse_choice<Extent>("extent", text, kExtentNames);
}

std::string_view name(Extent extent) { return kExtentNames.at(static_cast<std::size_t>(extent)); }

Window window_for(Extent extent, std::span<const Transform> transforms, int width, int height) {
  Bounds bounds{-kReach, -kReach, width - 1 + kReach, height - 1 + kReach};
  for (const Transform& map : transforms) {
    if (!std::isnormal(map.determinant())) continue;
    if (extent == Extent::crop) shrink_into_frame(map.normalized(), width, height, bounds);
    if (extent == Extent::pad) grow_around_frame(map, width, height, bounds);
  }
  const double left = std::ceil(bounds.left);
  const double top = std::ceil(bounds.top);
  const double columns = std::floor(bounds.right) - left + 1;
  const double rows = std::floor(bounds.bottom) - top + 1;
  if (!(columns >= 1 && rows >= 1)) {
    fail<InputError>(
        "the frames have no area in common to crop to; use the extent reference or pad");
  }
  if (columns > kMaxImageSide || rows > kMaxImageSide || columns * rows > kMaxImagePixels) {
    fail<InputError>("the frames spread over {}x{} pixels, which is too large to pad to", columns,
                     rows);
  }
  return {static_cast<int>(left), static_cast<int>(top), static_cast<int>(columns),
          static_cast<int>(rows)};
}

}  // namespace tiepoint
