#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/portable.h"

namespace tiepoint::speckle {

// The value that this share of the others is below, leaving out NaN. NaN if there are none.
inline double quantile(std::vector<double> values, double share) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return kNan;
  const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

}  // namespace tiepoint::speckle
