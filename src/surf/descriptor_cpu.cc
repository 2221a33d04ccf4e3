// Orientations and descriptors on the CPU. The compiler vectorises the loops, for each target.
#include <algorithm>
#include <cstring>

#include "core/team.h"
#include "surf/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "surf/descriptor_cpu.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tiepoint::surf_detail::HWY_NAMESPACE {

struct Thread : Solo {
  template <class Value>
  [[nodiscard]] int max(int count, const Value& value) const {
    int largest = 0;
    for (int index = 0; index < count; ++index) largest = std::max(largest, value(index));
    return largest;
  }

  static void add(int& place, int amount) { place += amount; }
};

// Only the middle loop is scalar, with two loads for each sample.
HWY_INLINE void sample_patch(const Patch patch, float* HWY_RESTRICT samples) {
  int index[kPatchSamples];
  float across[kPatchSamples], down[kPatchSamples];
  float upper[kPatchSamples][2], lower[kPatchSamples][2];
  for (int i = 0; i < kPatchSamples; ++i) {
    const Place place = patch.place_of(i);
    index[i] = place.index;
    across[i] = place.across;
    down[i] = place.down;
  }
  const Plane<const float>& cells = patch.cells();
  TIEPOINT_UNROLL
  for (int i = 0; i < kPatchSamples; ++i) {
    std::memcpy(upper[i], cells.row(0) + index[i], sizeof upper[i]);
    std::memcpy(lower[i], cells.row(1) + index[i], sizeof lower[i]);
  }
  for (int i = 0; i < kPatchSamples; ++i) {
    samples[i] = Patch::interpolate(upper[i], lower[i], across[i], down[i]);
  }
}

template <int kSums>
HWY_INLINE void describe_range(Describe describe, int begin, int end) {
  OrientationScratch for_angle;
  DescriptorScratch<kSums> for_descriptor;
  for (int index = begin; index < end; ++index) {
    describe.run(Thread{}, index, for_angle, for_descriptor,
                 [](const Patch& patch, float* samples) HWY_ATTR { sample_patch(patch, samples); });
  }
}

HWY_FLATTEN void describe_keypoints(const Describe& describe, int begin, int end) {
  if (describe.extended) {
    describe_range<8>(describe, begin, end);
  } else {
    describe_range<4>(describe, begin, end);
  }
}

}  // namespace tiepoint::surf_detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiepoint::surf_detail {

HWY_EXPORT(describe_keypoints);

void describe_cpu(const Context& context, const Describe& describe) {
  context.parallel_for(describe.keypoints.found.size(), 32, [&](int begin, int end, int) {
    HWY_DYNAMIC_DISPATCH(describe_keypoints)(describe, begin, end);
  });
}

}  // namespace tiepoint::surf_detail
#endif
