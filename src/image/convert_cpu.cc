#include "image/convert.h"
#include "image/sample.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/convert_cpu.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tiepoint::HWY_NAMESPACE {

// The compiler vectorises the first two loops, for each target.
template <class T>
void convert_row(const ImageView& image, int y, float* HWY_RESTRICT grey) {
  const T* HWY_RESTRICT samples =
      reinterpret_cast<const T*>(static_cast<const char*>(image.data) + y * image.row_stride);
  const int width = image.width;
  const bool packed_rgb = image.channels == 3 && image.pixel_stride == 3 * sizeof(T) &&
                          image.channel_stride == sizeof(T) && image.invalid.count == 0;
  if (is_plain_grey(image)) {
    for (int x = 0; x < width; ++x) grey[x] = sample_value(samples[x]);
  } else if (sizeof(T) == 1 && packed_rgb) {
    for (int x = 0; x < width; ++x, samples += 3) {
      grey[x] = luma(sample_value(samples[0]), sample_value(samples[1]), sample_value(samples[2]));
    }
  } else {
    for (int x = 0; x < width; ++x) grey[x] = grey_at<T>(image, x, y);
  }
}

void convert_rows(const ImageView& image, const Plane<float>& grey, int begin, int end) {
  const auto convert = visit(image.type, []<class T>(T) { return &convert_row<T>; });
  for (int y = begin; y < end; ++y) convert(image, y, grey.row(y));
}

}  // namespace tiepoint::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiepoint {

HWY_EXPORT(convert_rows);

void to_grey_cpu(const Context& context, const ImageView& image, const Plane<float>& grey) {
  context.parallel_for(image.height, 64, [&](int begin, int end, int /*worker*/) {
    HWY_DYNAMIC_DISPATCH(convert_rows)(image, grey, begin, end);
  });
}

}  // namespace tiepoint
#endif
