#include "plot/colour_scale.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <numbers>
#include <vector>

#include "plot/axes.h"

namespace tiepoint {
namespace {

constexpr int kShades = 256;

float srgb_encode(double linear) {
  const double v = std::clamp(linear, 0.0, 1.0);
  return static_cast<float>(v <= 0.0031308 ? 12.92 * v : 1.055 * std::pow(v, 1 / 2.4) - 0.055);
}

// Oklab (Ottosson, 2020) is a space in which equal distances look equally large.
Colour from_oklab(double lightness, double a, double b) {
  const double l = std::pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
  const double m = std::pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
  const double s = std::pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
  return {srgb_encode(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s),
          srgb_encode(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
          srgb_encode(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s)};
}

// An arc through the hues, which keeps closer to grey in the middle, where sRGB has little room.
std::array<Colour, kShades> make_shades() {
  std::array<Colour, kShades> shades;
  for (int i = 0; i < kShades; ++i) {
    const double t = i / (kShades - 1.0);
    const double chroma = 0.097 + 0.25 * (t - 0.4) * (t - 0.4);
    const double hue = (310 - 207 * t) * std::numbers::pi / 180;
    shades[i] = from_oklab(0.3 + 0.62 * t, chroma * std::cos(hue), chroma * std::sin(hue));
  }
  return shades;
}

}  // namespace

double ValueRange::share(double value) const {
  return std::clamp((value - low) / (high - low), 0.0, 1.0);
}

ValueRange robust_range(std::span<const float> values) {
  std::vector<float> finite;
  std::ranges::copy_if(values, std::back_inserter(finite),
                       [](float v) { return std::isfinite(v); });
  if (finite.empty()) return {};
  // Among a few values, none can be called a stray.
  const std::ptrdiff_t count = std::ssize(finite);
  const std::ptrdiff_t tail = count < 20 ? 0 : count / 100 + 1;
  const auto ranked = [&](std::ptrdiff_t rank) -> double {
    std::ranges::nth_element(finite, finite.begin() + rank);
    return finite[rank];
  };
  ValueRange range{ranked(tail), ranked(count - 1 - tail)};
  const double reach = (range.high - range.low) / 2;
  const ValueRange fence{range.low - reach, range.high + reach};
  for (const double value : finite) {
    if (value < fence.low) {
      range.below = true;
    } else if (value > fence.high) {
      range.above = true;
    } else {
      range.low = std::min(range.low, value);
      range.high = std::max(range.high, value);
    }
  }
  if (range.low == range.high) {
    const double margin = range.low == 0 ? 1 : std::abs(range.low) / 100;
    range.low -= margin;
    range.high += margin;
  }
  return range;
}

Colour scale_colour(double share) {
  static const std::array<Colour, kShades> shades = make_shades();
  return shades.at(std::lround(share * (kShades - 1)));
}

void draw_colour_bar(Canvas& canvas, const Box& bar, const ValueRange& range,
                     const std::string& label) {
  std::array<Colour, kShades> shades = make_shades();
  std::ranges::reverse(shades);
  canvas.cells(shades, 1, bar);
  const auto point_at = [&](double y, double direction, const Colour& colour) {
    const Point tip{bar.centre().x, y + direction * 0.8 * bar.width()};
    canvas.polygon(std::array{Point{bar.left, y}, tip, Point{bar.right, y}}, colour);
  };
  if (range.above) point_at(bar.top, -1, shades.front());
  if (range.below) point_at(bar.bottom, 1, shades.back());

  std::size_t longest = 0;
  for (const Tick& tick : round_ticks(range.low, range.high, bar.height() / 50)) {
    const double y = std::floor(bar.bottom - range.share(tick.value) * bar.height()) + 0.5;
    canvas.line({bar.right, y}, {bar.right + 5, y}, {});
    canvas.text(tick.label, {bar.right + 8, y}, {.anchor = 0});
    longest = std::max(longest, tick.label.size());
  }
  canvas.text(label, {bar.right + 24 + 9.0 * static_cast<double>(longest), bar.centre().y},
              {.upright = true});
}

}  // namespace tiepoint
