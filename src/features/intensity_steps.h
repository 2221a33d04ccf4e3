// The robust range of an image, and the scaling of its pixels.
//
// The range comes from 64 groups of 256 samples, each group spread evenly over the image. It runs
// from the median of the groups' minima to the median of their maxima, which are near the 0.3% and
// 99.7% quantiles. These are values of pixels, so the range follows any change of gain exactly.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/buffer.h"

namespace tiepoint {

struct PixelMask {
  Plane<const std::uint8_t> counts;  // No data: every pixel counts.
  // A box around the pixels that count.
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;

  [[nodiscard]] TIEPOINT_HD bool allows(int x, int y) const {
    return counts.data == nullptr || counts.at(x, y) != 0;
  }
};

struct MaskedGrey {
  Plane<const float> grey;
  PixelMask mask;

  // NaN if the pixel is invalid, masked or outside the image.
  [[nodiscard]] TIEPOINT_HD float at(int x, int y) const {
    return grey.contains(x, y) && mask.allows(x, y) ? grey.at(x, y) : kNan;
  }
};

// Empty until it includes something.
struct Span {
  float low = kInfinity;
  float high = -kInfinity;

  TIEPOINT_HD void include(const Span& other) {
    low = other.low < low ? other.low : low;
    high = other.high > high ? other.high : high;
  }
  [[nodiscard]] TIEPOINT_HD float length() const { return high - low; }
};

inline constexpr int kRangeGroups = 64;
inline constexpr int kSpansInGroup = 32;
inline constexpr int kSampledSpans = kRangeGroups * kSpansInGroup;

// The span of eight samples. A sample is the median of three pixels on a diagonal, which no hot
// pixel, row or column can move far.
struct SampleSpan {
  MaskedGrey image;
  Span* spans;

  TIEPOINT_HD void operator()(int index) const {
    constexpr int kSamples = 8;
    Span span;
    TIEPOINT_UNROLL
    for (int i = 0; i < kSamples; ++i) {
      // Multiples of the plastic number's inverse powers, modulo 1, fill a square evenly.
      const auto n = static_cast<std::uint32_t>(index * kSamples + i);
      const int x = image.mask.left + part_of(image.mask.width, n * 0xC13FA9A9U);
      const int y = image.mask.top + part_of(image.mask.height, n * 0x91E10DA5U);
      const float a = image.at(x - 1, y - 1), b = image.at(x, y), c = image.at(x + 1, y + 1);
      const float median = std::max(std::min(a, b), std::min(std::max(a, b), c));
      if (!std::isnan(a + b + c)) span.include({median, median});
    }
    spans[index] = span;
  }

  // size * fraction / 2^32
  static TIEPOINT_HD int part_of(int size, std::uint32_t fraction) {
    return static_cast<int>(std::uint64_t{fraction} * static_cast<std::uint32_t>(size) >> 32);
  }
};

struct ChooseRange {
  static constexpr int kScratchSpans = 2 * kRangeGroups;

  const Span* sampled;
  Span* scratch;
  Span* range;

  template <class Team>
  TIEPOINT_HD void operator()(const Team& team, int /*index*/) const {
    Span* groups = scratch;
    Span* sorted = scratch + kRangeGroups;  // The widest first.
    team.each(kRangeGroups, [&](int group) {
      Span span;
      TIEPOINT_UNROLL
      for (int i = 0; i < kSpansInGroup; ++i) span.include(sampled[group * kSpansInGroup + i]);
      groups[group] = span;
    });
    team.each(kRangeGroups, [&](int group) {
      const Span own = groups[group];
      int lower = 0, higher = 0;
      TIEPOINT_UNROLL
      for (int i = 0; i < kRangeGroups; ++i) {
        lower += i < group ? groups[i].low <= own.low : groups[i].low < own.low;
        higher += i < group ? groups[i].high >= own.high : groups[i].high > own.high;
      }
      sorted[lower].low = own.low;
      sorted[higher].high = own.high;
    });
    team.each(1, [&](int) { *range = choose(sorted); });
  }

  // A few small objects on a flat ground set the range themselves.
  static TIEPOINT_HD Span choose(const Span* sorted) {
    constexpr float kFlat = 1.0F / 1024;
    const Span usual = sorted[kRangeGroups / 2], rare = sorted[3], whole = sorted[0];
    if (usual.length() > kFlat * rare.length()) return usual;
    if (rare.length() > 0) return rare;
    if (whole.length() > 0) return whole;
    const float level = whole.length() == 0 ? whole.low : 0;
    return {level, level + std::max(1.0F, std::abs(level) * kFlat)};
  }
};

// Takes a range to 0 and 1, with the same bits for one picture of whole numbers at any whole gain
// and offset. So that this holds too after a division by 255 or 65535, values between -1 and 1
// count in 65535ths, and those within a rounding error of a whole number become it.
class UnitScale {
 public:
  TIEPOINT_HD explicit UnitScale(const Span& range)
      : gain_(range.low >= -1 && range.high <= 1 ? 65535 : 1),
        low_(level_of(range.low)),
        length_(level_of(range.high) - low_) {
    // Both ends of a range of a few rounding errors may have become the same.
    if (length_ <= 0) length_ = range.length() * gain_;
  }

  TIEPOINT_HD float operator()(float grey) const { return (level_of(grey) - low_) / length_; }

 private:
  [[nodiscard]] TIEPOINT_HD float level_of(float grey) const {
    const float level = grey * gain_, whole = std::rint(level);
    return std::abs(level - whole) <= 0x1p-22F * std::abs(whole) && gain_ > 1 ? whole : level;
  }

  float gain_;
  float low_;
  float length_;
};

struct ScalePixel {
  MaskedGrey image;
  const Span* range;

  // Whether a scaled value can stay as it is, whatever its neighbours.
  static TIEPOINT_HD bool is_ordinary(float value) { return std::abs(value - 0.5F) <= 1; }

  // The value for a pixel that is not ordinary. One that is part of a bright or dark object stays.
  [[nodiscard]] TIEPOINT_HD float mended(int x, int y, float value) const {
    constexpr float kLimit = 1e5F;  // Keeps squares and products finite.
    const float usual = UnitScale(*range)(median_of_neighbours(x, y));
    const bool supported = std::abs(value - 0.5F) <= 4 * std::abs(usual - 0.5F);
    const float chosen = supported || std::isnan(usual) ? value : usual;
    return std::clamp(chosen, -float{kLimit}, float{kLimit});
  }

  // NaN unless at least three of the eight are valid.
  [[nodiscard]] TIEPOINT_HD float median_of_neighbours(int x, int y) const {
    float values[8];
    int valid = 0;
    TIEPOINT_UNROLL
    for (int i = 0; i < 8; ++i) {
      const int place = i < 4 ? i : i + 1;
      values[i] = image.at(x + place % 3 - 1, y + place / 3 - 1);
      valid += !std::isnan(values[i]);
    }
    if (valid < 3) return kNan;
    float median = kInfinity;
    TIEPOINT_UNROLL
    for (const float value : values) {
      int not_above = 0;
      TIEPOINT_UNROLL
      for (const float other : values) not_above += other <= value;
      if (2 * not_above >= valid) median = std::min(median, value);
    }
    return median;
  }
};

}  // namespace tiepoint
