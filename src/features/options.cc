#include <cmath>

#include "core/fail.h"
#include "tiepoint/features.h"

namespace tiepoint {

void check(const FeatureOptions& options) {
  if (options.max_features && *options.max_features < 1) {
    fail<OptionError>("max-features is {}; it must be at least 1", *options.max_features);
  }
  if (const auto& range = options.range) {
    const float span = static_cast<float>(range->high) - static_cast<float>(range->low);
    if (!(span > 0 && std::isnormal(span))) {
      fail<OptionError>("range is {},{}; it must be two finite values, the lower one first",
                        range->low, range->high);
    }
  }
}

}  // namespace tiepoint
