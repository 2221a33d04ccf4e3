// Pixels as whole numbers, which the tensor cores multiply and the GPU sums exactly.
#pragma once

#include <cstdint>

#include "core/buffer.h"
#include "core/launch.cuh"

namespace tiepoint::correlate {

// The level of an invalid pixel. Its lower 16 bits are 0.
inline constexpr std::uint32_t kInvalidLevel = 1U << 16;

// A warp's view of a template or a window.
template <class Sample>
class Levels;

template <>
class Levels<std::uint8_t> {
 public:
  static constexpr int kDigits = 1;
  using Sum = std::uint32_t;

  __device__ Levels(const Plane<const std::uint8_t>& pixels, bool /*fill_gaps*/)
      : pixels_(pixels) {}

  __device__ std::uint32_t at(int x, int y) const { return __ldg(&pixels_.at(x, y)); }
  __device__ bool is_exact(int /*x*/, int /*y*/) const { return true; }

 private:
  Plane<const std::uint8_t> pixels_;
};

// Floats less their minimum, times the largest power of two that keeps them in 16 bits. That is
// exact for 16-bit samples.
template <>
class Levels<float> {
 public:
  static constexpr int kDigits = 2;
  using Sum = std::uint64_t;

  // With `fill_gaps`, invalid pixels take the mean of the others.
  __device__ Levels(const Plane<const float>& pixels, bool fill_gaps) : pixels_(pixels) {
    float low = kInfinity;
    float high = -kInfinity;
    for_own_pixels([&](float pixel) {
      low = fminf(low, pixel);
      high = fmaxf(high, pixel);
      has_gaps_ |= isnan(pixel);
    });
    low_ = warp_reduce(low, [](float a, float b) { return fminf(a, b); });
    const float range = warp_reduce(high, [](float a, float b) { return fmaxf(a, b); }) - low_;
    // The exponent alone of 65535 / range.
    scale_ = range > 0 ? __int_as_float(__float_as_int(65535.0F / range) & 0x7f800000) : 1;
    has_gaps_ = __any_sync(kWholeWarp, has_gaps_);
    if (!fill_gaps || !has_gaps_) return;
    float sum = 0;
    float count = 0;
    for_own_pixels([&](float pixel) {
      sum += isnan(pixel) ? 0 : scaled(pixel);
      count += isnan(pixel) ? 0 : 1;
    });
    gap_ = __float2uint_rn(warp_sum(sum) / fmaxf(warp_sum(count), 1));
  }

  __device__ std::uint32_t at(int x, int y) const {
    const float pixel = __ldg(&pixels_.at(x, y));
    // Adding 2^23 rounds, and leaves the whole number in the lower bits.
    return isnan(pixel) ? gap_ : __float_as_uint(scaled(pixel) + 0x1p23F) & 0xffffU;
  }

  __device__ bool is_exact(int x, int y) const {
    const float level = scaled(__ldg(&pixels_.at(x, y)));
    return !(level < rintf(level) || level > rintf(level));
  }

 private:
  __device__ float scaled(float pixel) const { return (pixel - low_) * scale_; }

  template <class Visit>
  __device__ void for_own_pixels(const Visit& visit) const {
    for (int x = static_cast<int>(threadIdx.x); x < pixels_.width; x += kWarpSize) {
#pragma unroll 8
      for (int y = 0; y < pixels_.height; ++y) visit(__ldg(&pixels_.at(x, y)));
    }
  }

  Plane<const float> pixels_;
  float low_;
  float scale_;
  bool has_gaps_ = false;
  std::uint32_t gap_ = kInvalidLevel;
};

}  // namespace tiepoint::correlate
