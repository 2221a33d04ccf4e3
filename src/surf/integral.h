// The integral image, in integers that are exact at any size.
//
// A pixel counts in 65536ths of the image's range, and entry (x, y) is the 64-bit sum of the pixels
// above and to the left of it. The low halves of the entries have a plane of their own: a filter
// whose result fits in 32 bits gets it from them alone, however often they have wrapped around.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/buffer.h"
#include "core/quick_math.h"

namespace tiepoint::surf_detail {

using Narrow = std::uint32_t;
using Wide = std::uint64_t;

inline constexpr float kLevels = 65536;

// An invalid pixel counts as 0. No filter that covers one is used.
TIEPOINT_HD float valid_or_zero(float value) { return std::isnan(value) ? 0 : value; }

// `Signed` must hold the level.
template <class Signed = std::int64_t>
TIEPOINT_HD Wide level_of(float pixel) {
  return static_cast<Signed>(std::rint(valid_or_zero(pixel) * kLevels));
}

// What summing finds out about the pixels. It starts as zeros.
struct Survey {
  // No pixel is farther than this from the middle of the range, in 16ths of the range.
  int reach;
  int has_gaps;

  TIEPOINT_HD void include(float pixel) {
    reach = std::max(reach, static_cast<int>(std::abs(valid_or_zero(pixel) - 0.5F) * 16) + 1);
    has_gaps |= static_cast<int>(std::isnan(pixel));
  }
  TIEPOINT_HD void include(const Survey& other) {
    reach = std::max(reach, other.reach);
    has_gaps |= other.has_gaps;
  }
};

struct Integral {
  // One column and row more than the image. The first of each are zeros.
  Plane<Narrow> low;
  Narrow* high = nullptr;  // Laid out as `low`.
  Survey* survey = nullptr;

  [[nodiscard]] TIEPOINT_HD int image_width() const { return low.width - 1; }
  [[nodiscard]] TIEPOINT_HD int image_height() const { return low.height - 1; }
  [[nodiscard]] TIEPOINT_HD int index_of(int x, int y) const { return y * low.stride + x; }

  template <class Word>
  [[nodiscard]] TIEPOINT_HD Word at(std::ptrdiff_t index) const {
    if constexpr (sizeof(Word) == sizeof(Narrow)) {
      return low.data[index];
    } else {
      return Wide{high[index]} << 32 | low.data[index];
    }
  }

  TIEPOINT_HD void store(std::ptrdiff_t index, Wide sum) const {
    low.data[index] = static_cast<Narrow>(sum);
    high[index] = static_cast<Narrow>(sum >> 32);
  }

  // Whether Narrow holds every difference between two sums of this many pixels.
  [[nodiscard]] TIEPOINT_HD bool narrow_holds(float area) const {
    return area * static_cast<float>(survey->reach) * (2 * kLevels / 16) < 0x1.Fp30F;
  }
};

// The signed number that a difference of sums stands for.
TIEPOINT_HD float signed_value(Narrow word) { return static_cast<float>(static_cast<int>(word)); }
TIEPOINT_HD float signed_value(Wide word) {
  // In halves, since few processors convert vectors of 64-bit integers.
  const auto carried = static_cast<Narrow>((word + 0x80000000U) >> 32);
  return signed_value(carried) * 0x1p32F + signed_value(static_cast<Narrow>(word));
}

}  // namespace tiepoint::surf_detail
