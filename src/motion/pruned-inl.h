// The CPU's exact search for whole macroblocks of bytes, by successive elimination: the SAD is at
// least the sum over the four quadrants of |sum of its pixels - sum of the target's|, and only
// positions where that does not exceed the best so far are compared pixel by pixel.
// Highway includes this once for each target.
#if defined(TIEPOINT_MOTION_PRUNED_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TIEPOINT_MOTION_PRUNED_INL_H_
#undef TIEPOINT_MOTION_PRUNED_INL_H_
#else
#define TIEPOINT_MOTION_PRUNED_INL_H_
#endif

#include <bit>
#include <utility>

#include "motion/window-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tiepoint::block_motion::HWY_NAMESPACE {

// Searches one tile for macroblocks that come in rows from the top left.
class PrunedSearch {
 public:
  PrunedSearch(const ExactSearch& job, const Tile& tile) : job_(job), tile_(tile) {}

  // The least key, provided that its cost with the penalty is at most `limit`.
  std::uint32_t search(const ByteWindow& window, const Block& block, std::uint32_t limit) {
    if (block.top != band_top_ || block.left >= band_left_ + band_width_) sum_band(block);
    key_ = UINT32_MAX;
    limit_ = limit;
    // A low limit from the start saves the most: try the shortest vector and the last macroblock's,
    // and walk downhill.
    open_[count_++] = tile_.place_of_rank[0];
    open_[count_++] = best_;
    for (int before = -1; before != best_;) {
      before = best_;
      const int column = best_ % kTileSide;
      const int row = best_ / kTileSide;
      open_[count_++] = best_ - (column > 0 ? 1 : 0);
      open_[count_++] = best_ + (column + 1 < tile_.columns ? 1 : 0);
      open_[count_++] = best_ - (row > 0 ? kTileSide : 0);
      open_[count_++] = best_ + (row + 1 < tile_.rows ? kTileSide : 0);
      compare_open(window);
    }

    Vec<std::int16_t> quadrants[4];
    sum_quadrants(block, quadrants);
    for (int first = 0; first < tile_.rows; first += kRowsAtOnce) {
      open_rows(&sums_[0][block.left - band_left_], quadrants, first);
      compare_open(window);
    }
    return key_;
  }

 private:
  static constexpr int kQuadrant = kMacroblock / 2;
  static constexpr int kRun = kLanes<std::int16_t>;
  // Positions are compared in batches, between which the limit falls.
  static constexpr int kRowsAtOnce = 11;
  // The target's sums are made for this many pixels' worth of macroblocks at a time.
  static constexpr int kBand = 16 * kMacroblock;
  static constexpr int kBandColumns = kBand + kWindowSide;

  void sum_band(const Block& first) {
    band_left_ = first.left;
    band_top_ = first.top;
    const int columns = std::min(band_width_, job_.picture.width - first.left) + kTileSide - 1;
    const auto source = [&](int y) {
      return job_.target_row<std::uint8_t>(first.top + tile_.top + y) + first.left + tile_.left;
    };
    const Tag<std::int16_t> d;
    const auto load = [d](const std::uint8_t* bytes) HWY_ATTR {
      return hn::PromoteTo(d, hn::LoadU(hn::Rebind<std::uint8_t, Tag<std::int16_t>>(), bytes));
    };
    // First down the columns, then across in place.
    const std::uint8_t* rows[kWindowSide];
    for (int y = 0; y < kWindowSide; ++y) rows[y] = source(y);
    const int count = tile_.rows + kQuadrant;
    for (int x = 0; x < columns; x += kRun) {
      auto sum = hn::Zero(d);
      for (int y = 0; y < kQuadrant - 1; ++y) sum += load(rows[y] + x);
      for (int y = 0; y < count; ++y) {
        sum += load(rows[y + kQuadrant - 1] + x);
        hn::Store(sum, d, &sums_[y][x]);
        sum -= load(rows[y] + x);
      }
    }
    for (int y = 0; y < count; ++y) {
      for (int x = 0; x < columns; x += kRun) {
        auto sum = hn::Load(d, &sums_[y][x]);
        for (int i = 1; i < kQuadrant; ++i) sum += hn::LoadU(d, &sums_[y][x + i]);
        hn::Store(sum, d, &sums_[y][x]);
      }
    }
  }

  HWY_INLINE void sum_quadrants(const Block& block, Vec<std::int16_t> (&quadrants)[4]) const {
    const hn::FixedTag<std::uint8_t, kMacroblock> d;
    const hn::Repartition<std::uint64_t, decltype(d)> halves;
    const Plane<const std::uint8_t> picture = job_.picture.as<const std::uint8_t>();
    for (int half = 0; half < 2; ++half) {
      auto sums = hn::Zero(halves);
      for (int y = 0; y < kQuadrant; ++y) {
        sums +=
            hn::SumsOf8(hn::LoadU(d, &picture.at(block.left, block.top + half * kQuadrant + y)));
      }
      for (int i = 0; i < 2; ++i) {
        quadrants[2 * half + i] =
            hn::Set(Tag<std::int16_t>(), static_cast<std::int16_t>(hn::ExtractLane(sums, i)));
      }
    }
  }

  // Lists the positions of some rows that the bound does not rule out.
  HWY_INLINE void open_rows(const std::int16_t* sums, const Vec<std::int16_t> (&quadrants)[4],
                            int first) {
    const Tag<std::uint16_t> d;
    const auto limit = hn::Set(d, static_cast<std::uint16_t>(std::min(limit_, 0xffffU)));
    const std::uint64_t columns = (std::uint64_t{1} << tile_.columns) - 1;
    const int rows = std::min(kRowsAtOnce, tile_.rows - first);
    std::uint64_t open_columns[kRowsAtOnce];
    unsigned open_rows = 0;
    for (int row = 0; row < rows; ++row) {
      std::uint64_t open = 0;
      TIEPOINT_UNROLL
      for (int column = 0; column < kTileSide; column += kRun) {
        const std::int16_t* at = sums + (first + row) * kBandColumns + column;
        const auto part = [&](int i) HWY_ATTR {
          const int offset = kQuadrant * (i % 2 + i / 2 * kBandColumns);
          return hn::Abs(quadrants[i] - hn::LoadU(Tag<std::int16_t>(), at + offset));
        };
        const auto bound = hn::BitCast(d, part(0) + part(1) + part(2) + part(3));
        std::uint8_t bits[8]{};
        hn::StoreMaskBits(d, hn::SaturatedSub(bound, limit) == hn::Zero(d), bits);
        open |= static_cast<std::uint64_t>(bits[0] | bits[1] << 8) << column;
      }
      open_columns[row] = open & columns;
      open_rows |= (open_columns[row] != 0 ? 1U : 0U) << row;
    }
    int count = 0;
    for (; open_rows != 0; open_rows &= open_rows - 1) {
      const int row = std::countr_zero(open_rows);
      for (std::uint64_t open = open_columns[row]; open != 0; open &= open - 1) {
        open_[count++] = (first + row) * kTileSide + std::countr_zero(open);
      }
    }
    count_ = count;
  }

  // Compares the listed positions pixel by pixel, four at a time.
  HWY_NOINLINE void compare_open(const ByteWindow& window) {
    const int count = std::exchange(count_, 0);
    std::fill_n(open_ + count, 3, best_);
    for (int i = 0; i < count; i += 4) {
      const auto parts = [&](int j) HWY_ATTR {
        const unsigned place = open_[i + j];
        return ByteWindow::macroblock(
            window.start().to_position(place % kTileSide, place / kTileSide));
      };
      const auto merged = ByteWindow::merge(parts(0), parts(1), parts(2), parts(3));
      const std::uint64_t sads = hn::GetLane(
          hn::SumOfLanes(Tag<std::uint64_t>(), hn::BitCast(Tag<std::uint64_t>(), merged)));
      TIEPOINT_UNROLL
      for (int j = 0; j < 4; ++j) {
        const std::uint32_t sad = sads >> 16 * j & 0xffff;
        if (HWY_UNLIKELY(sad <= limit_)) take(open_[i + j], sad);
      }
    }
  }

  HWY_INLINE void take(int place, std::uint32_t sad) {
    const auto bias = tile_.bias<std::uint32_t>(place % kTileSide, place / kTileSide, job_.penalty);
    const std::uint32_t key = (sad << kRankBits) + kCells * bias;
    if (key >= key_) return;
    key_ = key;
    best_ = place;
    // Nothing wins a tie with the tile's first position, which matters where all is flat.
    const std::uint32_t total = key >> kRankBits;
    const bool first = bias % (1 << kRankBits) == 0;
    limit_ = std::min(limit_, total - (first && total > 0 ? 1 : 0));
  }

  const ExactSearch& job_;
  const Tile& tile_;
  // The sum of the 8x8 pixels from each place in the band's windows on.
  alignas(64) std::int16_t sums_[kTileSide + kQuadrant][kBandColumns]{};
  // Macroblocks that lie apart share no sums.
  int band_width_ = job_.spacing.width() == kMacroblock ? kBand : kMacroblock;
  int band_left_ = 0;
  int band_top_ = -1;
  std::uint32_t key_ = 0;
  std::uint32_t limit_ = 0;
  // Places in the tile.
  int best_ = 0;
  int open_[kRowsAtOnce * kTileSide + 3]{};
  int count_ = 0;
};

}  // namespace tiepoint::block_motion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
