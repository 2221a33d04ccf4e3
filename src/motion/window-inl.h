// A macroblock and the part of the target that it meets in a tile, laid out for a CPU's vectors.
// Highway includes this once for each target.
#if defined(TIEPOINT_MOTION_WINDOW_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TIEPOINT_MOTION_WINDOW_INL_H_
#undef TIEPOINT_MOTION_WINDOW_INL_H_
#else
#define TIEPOINT_MOTION_WINDOW_INL_H_
#endif

#include <hwy/highway.h>

#include <cstring>

#include "motion/exact.h"
#include "motion/sad-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tiepoint::block_motion::HWY_NAMESPACE {

// A tile is 33 positions wide, so vectors of more than 256 bits would mostly be empty.
template <class T>
using Tag = hn::CappedTag<T, 32 / sizeof(T)>;
template <class T>
using Vec = hn::Vec<Tag<T>>;
template <class T>
inline constexpr int kLanes = static_cast<int>(hn::MaxLanes(Tag<T>()));

// Lanes beyond a tile read a little past its window.
inline constexpr int kWindowColumns = 64;
inline constexpr int kWindowRows = kWindowSide + 2;

// Each row of bytes is interleaved with the next, so that any eight bytes are a patch of 4x2 pixels
// and one instruction compares a patch of the block with several that lie four pixels apart.
class ByteWindow {
 public:
  using Sample = std::uint8_t;
  // The positions across that one vector of patches reaches.
  static constexpr int kSpan = kCell * kLanes<std::uint64_t>;

  void load(const Windows& job, const Block& block, const Tile& tile) {
    const std::ptrdiff_t left = block.left + tile.left;
    const int top = block.top + tile.top;
    const int rows = tile.rows + kMacroblock - 2;
    const Windows local = job;  // Storing bytes might otherwise change it.
    const Sample* upper = local.target_row<Sample>(top) + left;
    for (int y = 0; y < rows; ++y) {
      const Sample* lower = local.target_row<Sample>(top + y + 1) + left;
      interleave<kWindowSide>(upper, lower, target_ + y * 2 * kWindowColumns);
      upper = lower;
    }
    const Plane<const Sample> picture = job.picture.as<const Sample>();
    for (int y = 0; y < kMacroblock; y += 2) {
      upper = &picture.at(block.left, block.top + y);
      interleave<kMacroblock>(upper, upper + picture.stride, block_ + y * kMacroblock);
    }
    if (!is_clipped(block)) return;
    for (int i = 0; i < kPixels; ++i) {
      const int x = i / 2 % kMacroblock;
      const int y = i / (2 * kMacroblock) * 2 + i % 2;
      block_[kPixels + i] = x < block.width && y < block.height ? 0xff : 0;
      block_[i] &= block_[kPixels + i];
    }
  }

  // Where a pixel of the block is, and where it lands at a position of the tile.
  struct Cursor {
    const Sample* block;
    const Sample* target;

    // To another pixel, whose row is even.
    [[nodiscard]] Cursor to_pixel(std::ptrdiff_t dx, std::ptrdiff_t dy) const {
      return {block + dy * kMacroblock + 2 * dx, to_position(dx, dy).target};
    }
    [[nodiscard]] Cursor to_position(std::ptrdiff_t dx, std::ptrdiff_t dy) const {
      return {block, target + 2 * (dy * kWindowColumns + dx)};
    }
  };

  [[nodiscard]] Cursor start() const { return {block_, target_}; }

  // The SADs of the cell at a cursor, at its position and at every fourth to the right.
  template <bool kClipped>
  [[nodiscard]] static HWY_INLINE Vec<std::uint64_t> cell(Cursor at) {
    return patch<kClipped>(at) + patch<kClipped>(at.to_pixel(0, 2));
  }

  // The same at consecutive positions.
  template <bool kClipped>
  [[nodiscard]] static HWY_INLINE Vec<std::uint16_t> cell_run(Cursor at) {
    return merge(cell<kClipped>(at), cell<kClipped>(at.to_position(1, 0)),
                 cell<kClipped>(at.to_position(2, 0)), cell<kClipped>(at.to_position(3, 0)));
  }

  // Lanes that add up to the SAD of a macroblock that is not clipped, at one position.
  [[nodiscard]] static HWY_INLINE Vec<std::uint64_t> macroblock(Cursor at) {
    const Tag<Sample> d;
    auto sums = hn::Zero(Tag<std::uint64_t>());
    TIEPOINT_UNROLL
    for (int y = 0; y < kMacroblock; y += 2) {
      for (int x = 0; x < kMacroblock; x += kSpan) {
        const auto [block, target] = at.to_pixel(x, y);
        sums += sums_of_8_differences(hn::LoadU(d, target), hn::Load(d, block));
      }
    }
    return sums;
  }

  // Four vectors of numbers below 65536, interleaved.
  static HWY_INLINE Vec<std::uint16_t> merge(Vec<std::uint64_t> a, Vec<std::uint64_t> b,
                                             Vec<std::uint64_t> c, Vec<std::uint64_t> d) {
    return hn::BitCast(Tag<std::uint16_t>(),
                       a | hn::ShiftLeft<16>(b) | hn::ShiftLeft<32>(c) | hn::ShiftLeft<48>(d));
  }

 private:
  static constexpr int kPixels = kMacroblock * kMacroblock;

  template <bool kClipped>
  static HWY_INLINE Vec<std::uint64_t> patch(Cursor at) {
    auto moved = hn::LoadU(Tag<Sample>(), at.target);
    if constexpr (kClipped) moved = moved & repeated(at.block + kPixels);
    return sums_of_8_differences(moved, repeated(at.block));
  }

  template <int kCount>
  static HWY_INLINE void interleave(const Sample* upper, const Sample* lower, Sample* pairs) {
    const Tag<std::uint16_t> d;
    const hn::Rebind<Sample, Tag<std::uint16_t>> bytes;
    for (int x = 0; x < kCount; x += kLanes<std::uint16_t>) {
      const auto both = hn::PromoteTo(d, hn::LoadU(bytes, upper + x)) |
                        hn::ShiftLeft<8>(hn::PromoteTo(d, hn::LoadU(bytes, lower + x)));
      hn::Store(hn::BitCast(Tag<Sample>(), both), Tag<Sample>(), &pairs[2 * std::ptrdiff_t{x}]);
    }
  }

  static HWY_INLINE Vec<Sample> repeated(const Sample* patch) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, patch, sizeof bytes);
    return hn::BitCast(Tag<Sample>(), hn::Set(Tag<std::uint64_t>(), bytes));
  }

  alignas(64) Sample target_[kWindowRows * 2 * kWindowColumns]{};
  // The pixels, and then for a clipped block all ones for those that lie in the picture.
  alignas(64) Sample block_[2 * kPixels]{};
};

// 16-bit samples, widened once so that their sums need no more widening.
class DeepWindow {
 public:
  using Sample = std::uint16_t;
  static constexpr int kSpan = kLanes<std::int32_t>;

  void load(const Windows& job, const Block& block, const Tile& tile) {
    for (int y = 0; y < tile.rows + kMacroblock - 1; ++y) {
      std::copy_n(job.target_row<Sample>(block.top + tile.top + y) + block.left + tile.left,
                  kWindowSide, target_ + y * kWindowColumns);
    }
    for (int y = 0; y < kMacroblock; ++y) {
      const Sample* pixels = &job.picture.as<Sample>().at(block.left, block.top + y);
      for (int x = 0; x < kMacroblock; ++x) {
        block_[y * kMacroblock + x] = x < block.width && y < block.height ? pixels[x] : kOutside;
      }
    }
  }

  // As ByteWindow's.
  struct Cursor {
    const std::int32_t* block;
    const std::int32_t* target;

    [[nodiscard]] Cursor to_pixel(std::ptrdiff_t dx, std::ptrdiff_t dy) const {
      return {block + dy * kMacroblock + dx, to_position(dx, dy).target};
    }
    [[nodiscard]] Cursor to_position(std::ptrdiff_t dx, std::ptrdiff_t dy) const {
      return {block, target + dy * kWindowColumns + dx};
    }
  };

  [[nodiscard]] Cursor start() const { return {block_, target_}; }

  // The SADs of the cell at a cursor, at its position and those that follow.
  template <bool kClipped>
  [[nodiscard]] static HWY_INLINE Vec<std::uint32_t> cell_run(Cursor at) {
    const Tag<std::int32_t> d;
    auto sums = hn::Zero(d);
    for (int y = 0; y < kCell; ++y) {
      for (int x = 0; x < kCell; ++x) {
        const auto [block, target] = at.to_pixel(x, y);
        if (kClipped && *block == kOutside) break;
        sums += hn::Abs(hn::Set(d, *block) - hn::LoadU(d, target));
      }
    }
    return hn::BitCast(Tag<std::uint32_t>(), sums);
  }

 private:
  static constexpr std::int32_t kOutside = -1;

  alignas(64) std::int32_t target_[kWindowRows * kWindowColumns]{};
  std::int32_t block_[kMacroblock * kMacroblock]{};
};

}  // namespace tiepoint::block_motion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
