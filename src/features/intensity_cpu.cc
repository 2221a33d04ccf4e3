#include "features/intensity.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "features/intensity_cpu.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tiepoint::HWY_NAMESPACE {

// The compiler vectorises all but the last loop, for each target.
void scale_row(const ScalePixel& step, int y, float* HWY_RESTRICT out) {
  const float* HWY_RESTRICT grey = step.image.grey.row(y);
  const int width = step.image.grey.width;
  const UnitScale scale(*step.range);
  for (int x = 0; x < width; ++x) out[x] = scale(grey[x]);
  if (step.image.mask.counts.data != nullptr) {
    const std::uint8_t* HWY_RESTRICT counts = step.image.mask.counts.row(y);
    for (int x = 0; x < width; ++x) out[x] += counts[x] != 0 ? 0 : kNan;
  }
  int ordinary = 0;
  for (int x = 0; x < width; ++x) ordinary += ScalePixel::is_ordinary(out[x]);
  if (ordinary == width) return;
  for (int x = 0; x < width; ++x) {
    if (!ScalePixel::is_ordinary(out[x])) out[x] = step.mended(x, y, out[x]);
  }
}

}  // namespace tiepoint::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiepoint {

HWY_EXPORT(scale_row);

void scale_pixels_cpu(const Context& context, const ScalePixel& step, const Plane<float>& scaled) {
  context.parallel_for(scaled.height, 32, [&](int begin, int end, int /*worker*/) {
    for (int y = begin; y < end; ++y) HWY_DYNAMIC_DISPATCH(scale_row)(step, y, scaled.row(y));
  });
}

}  // namespace tiepoint
#endif
