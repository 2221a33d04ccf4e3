#include <array>
#include <cmath>

#include "core/fail.h"
#include "tiepoint/strain.h"

namespace tiepoint {
namespace {

constexpr std::array<std::string_view, 3> kMeasureNames = {"green-lagrange", "engineering",
                                                           "hencky"};

}  // namespace

StrainMeasure parse_strain_measure(std::string_view text) {
  return parse_choice<StrainMeasure>("measure", text, kMeasureNames);
}

std::string_view name(StrainMeasure measure) {
  return kMeasureNames.at(static_cast<std::size_t>(measure));
}

void check(const StrainOptions& options) {
  if (options.window < 3 || options.window > kMaxStrainWindow || options.window % 2 == 0) {
    fail<OptionError>("window is {}; it must be odd, from 3 to {}", options.window,
                      kMaxStrainWindow);
  }
  for (const auto& [from, to] : options.gauges) {
    const double length = std::hypot(to.x - from.x, to.y - from.y);
    if (length > 0 && std::isfinite(length)) continue;
    fail<OptionError>("gauge is {},{},{},{}; it must be two different places, X0,Y0,X1,Y1", from.x,
                      from.y, to.x, to.y);
  }
}

}  // namespace tiepoint
