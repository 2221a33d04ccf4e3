// The one rule that turns stored samples into the grey values that are analysed.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "core/portable.h"
#include "tiepoint/image.h"

namespace tiepoint {

// A sample as a float, or NaN if it is invalid by its type alone.
template <class T>
TIEPOINT_HD float sample_value(T sample) {
  const auto value = static_cast<float>(sample);
  if constexpr (std::is_floating_point_v<T>) return std::abs(value) < kInfinity ? value : kNan;
  if constexpr (std::is_same_v<T, std::uint32_t>) return sample == UINT32_MAX ? kNan : value;
  return value;
}

// The same, with an image's own invalid values.
template <class T>
TIEPOINT_HD float sample_value(T sample, const InvalidValues& invalid) {
  for (int i = 0; i < invalid.count; ++i) {
    // A float32 image holds the rounded form of a value such as -9999.9.
    using Compared = std::conditional_t<std::is_same_v<T, float>, float, double>;
    if (static_cast<Compared>(sample) == static_cast<Compared>(invalid.values[i])) return kNan;
  }
  return sample_value(sample);
}

// Rec. 601 luma, in a form that leaves a grey pixel's value exact.
TIEPOINT_HD float luma(float red, float green, float blue) {
  return green + 0.299F * (red - green) + 0.114F * (blue - green);
}

// The grey value of a pixel of an image with samples of type T; NaN if it is invalid.
template <class T>
TIEPOINT_HD float grey_at(const ImageView& image, int x, int y) {
  const char* pixel =
      static_cast<const char*>(image.data) + y * image.row_stride + x * image.pixel_stride;
  const auto channel = [&](int index) {
    return sample_value(*reinterpret_cast<const T*>(pixel + index * image.channel_stride),
                        image.invalid);
  };
  return image.channels < 3 ? channel(0) : luma(channel(0), channel(1), channel(2));
}

// Whether each row is an array of grey samples that need no comparing with invalid values.
TIEPOINT_HD bool is_plain_grey(const ImageView& image) {
  return image.channels == 1 && image.pixel_stride == size_of(image.type) &&
         image.invalid.count == 0;
}

}  // namespace tiepoint
