// The one instruction that Highway lacks before version 1.1. Included once for each target.
#if defined(TIEPOINT_MOTION_SAD_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TIEPOINT_MOTION_SAD_INL_H_
#undef TIEPOINT_MOTION_SAD_INL_H_
#else
#define TIEPOINT_MOTION_SAD_INL_H_
#endif

#include <hwy/highway.h>

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace tiepoint::block_motion::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// The sum of |a - b| over each eight bytes, in 64-bit lanes.
template <class V>
HWY_INLINE auto sums_of_8_differences(V a, V b) {
#if HWY_MAJOR > 1 || HWY_MINOR > 0
  return hn::SumsOf8AbsDiff(a, b);
#elif HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
  using Sums = decltype(hn::SumsOf8(a));
  if constexpr (sizeof(V) == 32) {
    return Sums{_mm256_sad_epu8(a.raw, b.raw)};
  } else {
    return Sums{_mm_sad_epu8(a.raw, b.raw)};
  }
#else
  return hn::SumsOf8(hn::Max(a, b) - hn::Min(a, b));
#endif
}

}  // namespace tiepoint::block_motion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
