// What a block's own pixels say about how well it can be matched.
#pragma once

#include <cstddef>
#include <cstdint>

#include "motion/samples.h"

namespace tiepoint::block_motion {

template <class Sample>
using TextureSum = ByDepth<Sample, std::int32_t, std::int64_t>;

// Sums over pixels p, with gx and gy the differences between their two neighbours on each axis.
enum Moment : std::uint8_t { kSum, kSquares, kGxGx, kGyGy, kGxGy, kMoments };

template <class Sample>
struct Texture {
  using Sum = TextureSum<Sample>;
  Sum moments[kMoments]{};

  TIEPOINT_HD void add(const Sample* pixel, std::ptrdiff_t stride) {
    using Narrow = ByDepth<Sample, std::int16_t, std::int32_t>;
    const auto value = static_cast<Narrow>(*pixel);
    const auto gx = static_cast<Narrow>(pixel[1] - pixel[-1]);
    const auto gy = static_cast<Narrow>(pixel[stride] - pixel[-stride]);
    moments[kSum] += value;
    moments[kSquares] += Sum{value} * value;
    moments[kGxGx] += Sum{gx} * gx;
    moments[kGyGy] += Sum{gy} * gy;
    moments[kGxGy] += Sum{gx} * gy;
  }

  // The square of the number of pixels times their standard deviation.
  [[nodiscard]] TIEPOINT_HD float squared_spread(int pixels) const {
    // The products may wrap around, but their difference fits.
    using Unsigned = std::make_unsigned_t<Sum>;
    const auto sum = static_cast<Unsigned>(moments[kSum]);
    return static_cast<float>(
        static_cast<Sum>(static_cast<Unsigned>(moments[kSquares]) * pixels - sum * sum));
  }
};

// The moments of every square patch of a picture that is padded to whole macroblocks. Pixels
// outside the picture add nothing.
struct TextureMap {
  void* data = nullptr;
  int side_bits = 0;
  int columns = 0;
  int rows = 0;

  template <class Sample>
  [[nodiscard]] TIEPOINT_HD TextureSum<Sample>* row(int moment, int y) const {
    return static_cast<TextureSum<Sample>*>(data) +
           (std::ptrdiff_t{y} * kMoments + moment) * columns;
  }

  // The texture of a block that is made of whole patches.
  template <class Sample>
  [[nodiscard]] TIEPOINT_HD Texture<Sample> of_block(Shape shape, int column, int block_row) const {
    const int across = shape.width() >> side_bits;
    const int down = shape.height() >> side_bits;
    Texture<Sample> texture;
    for (int y = block_row * down; y < (block_row + 1) * down; ++y) {
      // With a constant bound, a GPU has all the row's loads under way at once.
      TIEPOINT_UNROLL
      for (int x = 0; x < kMacroblock / kCell; ++x) {
        TIEPOINT_UNROLL
        for (int i = 0; i < kMoments; ++i) {
          texture.moments[i] += x < across ? row<Sample>(i, y)[column * across + x] : 0;
        }
      }
    }
    return texture;
  }
};

}  // namespace tiepoint::block_motion
