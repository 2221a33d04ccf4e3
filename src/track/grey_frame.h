// A frame in the forms that kernels read, each made only when it is first asked for.
#pragma once

#include <cstdint>
#include <limits>
#include <utility>

#include "correlate/search.h"
#include "image/convert.h"
#include "image/copy_plane.h"
#include "image/sample.h"

namespace tiepoint::tracking {

// Whether an image's grey values are all whole numbers from 0 to 65535.
inline bool holds_levels(const ImageView& image) {
  return (image.type == SampleType::uint8 || image.type == SampleType::uint16) &&
         image.channels < 3 && image.invalid.count == 0;
}

// An image's own pixels, if they are rows of plain bytes.
inline Plane<const std::uint8_t> bytes_of(const ImageView& image) {
  const bool plain = image.type == SampleType::uint8 && is_plain_grey(image) &&
                     image.row_stride >= image.width &&
                     image.row_stride <= std::numeric_limits<int>::max() / 8;
  if (!plain) return {};
  return {static_cast<const std::uint8_t*>(image.data), image.width, image.height,
          static_cast<int>(image.row_stride)};
}

class GreyFrame {
 public:
  GreyFrame(const Context& context, int width, int height)
      : context_(&context), grey_(context, width, height) {}

  // An image in the context's memory, which must stay there while the frame is in use.
  void set(const ImageView& image) {
    view_ = image;
    has_grey_ = has_aligned_ = false;
  }

  [[nodiscard]] const ImageView& view() const { return view_; }

  const Plane<float>& grey() {
    if (!std::exchange(has_grey_, true)) to_grey(*context_, view_, grey_.plane());
    return grey_.plane();
  }

  // What the correlator needs of the frame to compare it with `other`.
  correlate::Pixels pixels_like(const correlate::Pixels& other) {
    const Plane<const std::uint8_t> bytes = bytes_of(view_);
    if (other.bytes.data == nullptr || bytes.data == nullptr) {
      return {grey(), {}, holds_levels(view_)};
    }
    if ((reinterpret_cast<std::intptr_t>(bytes.data) | bytes.stride | bytes.width) % 4 == 0) {
      return {.bytes = bytes};
    }
    if (aligned_.empty())
      aligned_ = PlaneBuffer<std::uint8_t>(*context_, bytes.width, bytes.height);
    if (!std::exchange(has_aligned_, true)) copy_plane(*context_, bytes, aligned_.plane());
    return {.bytes = aligned_.plane()};
  }

 private:
  const Context* context_;
  ImageView view_;
  PlaneBuffer<float> grey_;
  PlaneBuffer<std::uint8_t> aligned_;
  bool has_grey_ = false;
  bool has_aligned_ = false;
};

}  // namespace tiepoint::tracking
