#include "track/reference.h"

#include <limits>

#include "image/convert.h"
#include "image/copy_plane.h"

namespace tiepoint::tracking {

Plane<const std::uint8_t> bytes_of(const ImageView& image) {
  const bool plain = image.type == SampleType::uint8 && is_plain_grey(image) &&
                     image.row_stride >= image.width &&
                     image.row_stride <= std::numeric_limits<int>::max();
  if (!plain) return {};
  return {static_cast<const std::uint8_t*>(image.data), image.width, image.height,
          static_cast<int>(image.row_stride)};
}

Reference::Reference(const Context& context, int width, int height)
    : context_(&context),
      grey_(context, width, height, kGradientRadius),
      sharp_(context, width, height, kGradientRadius),
      smooth_(context, width, height, kGradientRadius) {
  const Plane<float>& grey = grey_.plane();
  float* first = &grey.at(-kGradientRadius, -kGradientRadius);
  const float* end = &grey.at(width + kGradientRadius, height + kGradientRadius - 1);
  context.fill(first, kMaskedBits & 0xffU, (end - first) * sizeof(float));
}

void Reference::load(const ImageView& image, bool wants_bytes) {
  to_grey(*context_, image, grey_.plane());
  const Plane<const std::uint8_t> bytes = bytes_of(image);
  has_bytes_ = wants_bytes && bytes.data != nullptr;
  if (!has_bytes_) return;
  if (bytes_.empty()) bytes_ = PlaneBuffer<std::uint8_t>(*context_, image.width, image.height);
  copy_plane(*context_, bytes, bytes_.plane());
}

}  // namespace tiepoint::tracking
