#include "plot/axes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace tiepoint {
namespace {

constexpr double kTickLength = 5;

std::vector<Tick> ticks_between(double one, double other, double count) {
  return round_ticks(std::min(one, other), std::max(one, other), count);
}

}  // namespace

std::vector<Tick> round_ticks(double low, double high, double count) {
  const double least_step = (high - low) / std::max(count, 2.0);
  const double power = std::pow(10, std::floor(std::log10(least_step)));
  const double ratio = least_step / power;
  const double step = power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
  const int decimals = std::max(0, static_cast<int>(-std::floor(std::log10(step) + 1e-9)));
  const double largest = std::max(std::abs(low), std::abs(high));
  const bool plain = largest >= 1e-4 && largest < 1e7;

  std::vector<Tick> ticks;
  const double first = std::ceil(low / step);
  for (int i = 0; i <= count + 2 && (first + i) * step <= high; ++i) {
    const double value = (first + i) * step;
    ticks.push_back(
        {value, plain ? fmt::format("{:.{}f}", value, decimals) : fmt::format("{:g}", value)});
  }
  return ticks;
}

void Axes::draw(Canvas& canvas, const std::string& x_label, const std::string& y_label) const {
  canvas.outline({frame.left - 0.5, frame.top - 0.5, frame.right + 0.5, frame.bottom + 0.5}, {});
  for (const Tick& tick : ticks_between(data.left, data.right, frame.width() / 70)) {
    const double x = std::floor(at({tick.value, 0}).x) + 0.5;
    canvas.line({x, frame.bottom}, {x, frame.bottom + kTickLength}, {});
    canvas.text(tick.label, {x, frame.bottom + 16});
  }
  canvas.text(x_label, {frame.centre().x, frame.bottom + 40});
  if (y_label.empty()) return;
  for (const Tick& tick : ticks_between(data.top, data.bottom, frame.height() / 70)) {
    const double y = std::floor(at({0, tick.value}).y) + 0.5;
    canvas.line({frame.left - kTickLength, y}, {frame.left, y}, {});
    canvas.text(tick.label, {frame.left - kTickLength - 3, y}, {.anchor = 1});
  }
  canvas.text(y_label, {frame.left - 68, frame.centre().y}, {.upright = true});
}

}  // namespace tiepoint
