#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/fail.h"
#include "core/portable.h"
#include "tiepoint/mask.h"

namespace tiepoint {
namespace {

// A pixel's centre this close to an outline is on it.
constexpr double kOnOutline = 1e-7;
constexpr double kMaxCoordinate = 1e7;

void check_outline(const Outline& outline) {
  if (outline.corners.empty()) fail<InputError>("an outline has no corners");
  for (const auto [x, y] : outline.corners) {
    if (std::abs(x) <= kMaxCoordinate && std::abs(y) <= kMaxCoordinate) continue;
    fail<InputError>("a corner is at ({}, {}); it must be in pixels of the image", x, y);
  }
  const Point first = outline.corners.front();
  const std::size_t count = outline.corners.size();
  if (outline.radius != 0) {
    if (outline.radius > 0 && outline.radius <= kMaxCoordinate && count == 1) return;
    fail<InputError>("the circle at ({}, {}) needs one centre and a radius above 0, not {} and {}",
                     first.x, first.y, count, outline.radius);
  }
  for (std::size_t i = 2; i < count; ++i) {
    const Point a = outline.corners[i - 1];
    const Point b = outline.corners[i];
    if ((a.x - first.x) * (b.y - first.y) != (a.y - first.y) * (b.x - first.x)) return;
  }
  fail<InputError>("the polygon from ({}, {}) needs three corners that are not on one line",
                   first.x, first.y);
}

// Where a level line enters and leaves the outline, from left to right.
void find_crossings(const Outline& outline, double y, std::vector<double>& crossings) {
  crossings.clear();
  Point from = outline.corners.back();
  if (outline.radius > 0) {
    const double reach = std::sqrt(square(outline.radius) - square(y - from.y));
    if (reach >= 0) crossings = {from.x - reach, from.x + reach};
    return;
  }
  for (const Point to : outline.corners) {
    if ((from.y < y) != (to.y < y)) {
      crossings.push_back(from.x + (y - from.y) / (to.y - from.y) * (to.x - from.x));
    }
    from = to;
  }
  std::ranges::sort(crossings);
}

// Returns whether the outline holds any pixel.
bool paint(const Outline& outline, const Image& mask) {
  const auto [highest, lowest] = std::ranges::minmax(outline.corners, {}, &Point::y);
  const int top = std::max(static_cast<int>(highest.y - outline.radius) - 1, 0);
  const int bottom = std::min(static_cast<int>(lowest.y + outline.radius) + 1, mask.height() - 1);
  bool painted = false;
  std::vector<double> crossings;
  for (int y = top; y <= bottom; ++y) {
    // Just above and just below the centres, which takes in level edges and tips.
    for (const double nudge : {-kOnOutline / 1000, kOnOutline / 1000}) {
      find_crossings(outline, y + nudge, crossings);
      for (std::size_t i = 0; i < crossings.size(); i += 2) {
        const int left = std::max(static_cast<int>(std::ceil(crossings[i] - kOnOutline)), 0);
        const int right =
            std::min(static_cast<int>(std::floor(crossings[i + 1] + kOnOutline)), mask.width() - 1);
        if (left > right) continue;
        std::memset(mask.row(y) + left, outline.hole ? 0 : 1, right - left + 1);
        painted = true;
      }
    }
  }
  return painted;
}

}  // namespace

Image draw_mask(std::span<const Outline> outlines, ImageSize size) {
  if (outlines.empty()) fail<InputError>("the mask has no outlines");
  std::size_t corners = 0;
  for (const Outline& outline : outlines) {
    check_outline(outline);
    corners += outline.corners.size();
  }
  if (corners > kMaxCorners) {
    fail<InputError>("the outlines have {} corners; the limit is {}", corners, kMaxCorners);
  }
  const Image mask(SampleType::uint8, size.width, size.height);
  std::memset(mask.row(0), std::ranges::all_of(outlines, &Outline::hole) ? 1 : 0,
              mask.size_bytes());
  for (const bool holes : {false, true}) {
    for (const Outline& outline : outlines) {
      if (outline.hole != holes || paint(outline, mask)) continue;
      fail<InputError>("the outline from ({}, {}) holds no pixel of the {}x{} image",
                       outline.corners[0].x, outline.corners[0].y, size.width, size.height);
    }
  }
  if (std::memchr(mask.row(0), 1, mask.size_bytes()) == nullptr) {
    fail<InputError>("the mask is empty: its holes cover all of it");
  }
  return mask;
}

}  // namespace tiepoint
