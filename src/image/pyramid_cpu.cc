#include <algorithm>

#include "image/pyramid.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/pyramid_cpu.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tiepoint::HWY_NAMESPACE {

// Separable, in loops that the compiler vectorises. Only pixels near an invalid one are done again.
void halve_row(const Plane<const float>& fine, const Plane<float>& coarse, int y) {
  constexpr int kStrip = 512;
  const float* rows[5];
  for (int k = 0; k < 5; ++k) rows[k] = fine.row(mirror(2 * y + k - 2, fine.height));
  for (int left = 0; left < coarse.width; left += kStrip) {
    const int count = std::min(kStrip, coarse.width - left);
    const int first = 2 * left - 2;
    const int last = first + 2 * count + 2;
    float line[2 * kStrip + 3];
    const int end = std::min(last + 1, fine.width);
    for (int x = std::max(first, 0); x < end; ++x) {
      line[x - first] = binomial(rows[0][x], rows[1][x], rows[2][x], rows[3][x], rows[4][x]);
    }
    for (const int x : {first, first + 1, last - 1, last}) {
      line[x - first] = line[mirror(x, fine.width) - first];
    }
    float* HWY_RESTRICT out = coarse.row(y) + left;
    int invalid = 0;
    for (std::ptrdiff_t x = 0; x < count; ++x) {
      const float* taps = line + 2 * x;
      out[x] = binomial(taps[0], taps[1], taps[2], taps[3], taps[4]);
      invalid += std::isnan(out[x]) ? 1 : 0;
    }
    for (int x = 0; invalid > 0 && x < count; ++x) {
      if (std::isnan(out[x])) out[x] = binomial_at(fine, 2 * (left + x), 2 * y);
    }
  }
}

}  // namespace tiepoint::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiepoint {

HWY_EXPORT(halve_row);

void halve_cpu(const Context& context, const Plane<const float>& fine, const Plane<float>& coarse) {
  context.parallel_for(coarse.height, 32, [&](int begin, int end, int /*worker*/) {
    for (int y = begin; y < end; ++y) HWY_DYNAMIC_DISPATCH(halve_row)(fine, coarse, y);
  });
}

}  // namespace tiepoint
#endif
