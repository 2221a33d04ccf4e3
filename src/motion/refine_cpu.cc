// A row of a block fills at most 128 bits, so these kernels need only the baseline vector target.
#include <hwy/highway.h>

#include "motion/kernels.h"
#include "motion/sad-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tiepoint::block_motion::HWY_NAMESPACE {
namespace {

template <class Sample, int kWidth>
class BlockMatcher {
 public:
  BlockMatcher(const RefinePass& pass, const Block& block)
      : pass_(pass),
        block_(block),
        pixels_(&pass.picture.as<Sample>().at(block.left, block.top)),
        stride_(pass.picture.stride) {}

  [[nodiscard]] HWY_NOINLINE std::uint32_t cost(Vector vector, MotionCost kind) const {
    const BlockPair<Sample> pair = pass_.target.block<Sample>(block_.left, block_.top, vector);
    if (kind == MotionCost::satd) return satd(pair);
    if (block_.width < kWidth || block_.height % kCell != 0) return sad<true, true>(pair);
    return pair.first == pair.second ? sad<false, false>(pair) : sad<false, true>(pair);
  }

 private:
  using Row = hn::CappedTag<Sample, std::min<int>(kWidth, 16 / sizeof(Sample))>;
  using Wide = hn::FixedTag<std::int32_t, kCell>;
  static constexpr int kRun = hn::MaxLanes(Row());

  template <bool kClipped, bool kMean>
  [[nodiscard]] HWY_INLINE std::uint32_t sad(const BlockPair<Sample>& pair) const {
    constexpr int kRows = kClipped ? 1 : kCell;
    const Row d;
    auto sums = differences(hn::Zero(d), hn::Zero(d));
    for (std::ptrdiff_t top = 0; top < block_.height * stride_; top += kRows * stride_) {
      TIEPOINT_UNROLL
      for (int i = 0; i < kRows * kWidth; i += kRun) {
        const int x = i % kWidth;
        const std::ptrdiff_t at = top + i / kWidth * stride_ + x;
        const auto own = hn::LoadU(d, pixels_ + at);
        auto moved = hn::LoadU(d, pair.first + at);
        if constexpr (kMean) moved = hn::AverageRound(moved, hn::LoadU(d, pair.second + at));
        if constexpr (kClipped) {
          moved = hn::IfThenElse(hn::FirstN(d, std::max(block_.width - x, 0)), moved, own);
        }
        sums += differences(own, moved);
      }
    }
    return static_cast<std::uint32_t>(
        hn::GetLane(hn::SumOfLanes(hn::DFromV<decltype(sums)>(), sums)));
  }

  // Sums of |a - b| in wider lanes.
  static HWY_INLINE auto differences(hn::Vec<Row> a, hn::Vec<Row> b) {
    if constexpr (sizeof(Sample) == 2) {
      const hn::Repartition<std::uint32_t, Row> d;
      const auto pairs = hn::BitCast(d, hn::Max(a, b) - hn::Min(a, b));
      return (pairs & hn::Set(d, 0xffff)) + hn::ShiftRight<16>(pairs);
    } else if constexpr (kRun < 8) {
      const hn::Twice<Row> d;
      return sums_of_8_differences(hn::ZeroExtendVector(d, a), hn::ZeroExtendVector(d, b));
    } else {
      return sums_of_8_differences(a, b);
    }
  }

  [[nodiscard]] std::uint32_t satd(const BlockPair<Sample>& pair) const {
    const Wide d;
    const hn::Rebind<Sample, Wide> narrow;
    auto sums = hn::Zero(d);
    for (int y = 0; y < block_.height; y += kCell) {
      for (int x = 0; x < block_.width; x += kCell) {
        hn::Vec<Wide> rows[kCell];
        for (int i = 0; i < kCell; ++i) {
          const std::ptrdiff_t at = (y + i) * stride_ + x;
          const auto moved = hn::AverageRound(hn::LoadU(narrow, pair.first + at),
                                              hn::LoadU(narrow, pair.second + at));
          rows[i] = hn::IfThenElseZero(
              hn::FirstN(d, y + i < block_.height ? std::min(block_.width - x, kCell) : 0),
              hn::PromoteTo(d, hn::LoadU(narrow, pixels_ + at)) - hn::PromoteTo(d, moved));
        }
        sums += transformed_magnitudes(rows);
      }
    }
    return static_cast<std::uint32_t>(hn::GetLane(hn::SumOfLanes(d, sums))) / 2;
  }

  // The transform is two butterflies down the columns and two along the rows.
  static HWY_INLINE hn::Vec<Wide> transformed_magnitudes(hn::Vec<Wide> (&rows)[kCell]) {
    const Wide d;
    for (int round = 0; round < 2; ++round) {
      const auto [a, b, c, e] = rows;
      rows[0] = a + b;
      rows[1] = c + e;
      rows[2] = a - b;
      rows[3] = c - e;
    }
    auto sums = hn::Zero(d);
    for (int i = 0; i < kCell; i += 2) {
      const auto even = hn::ConcatEven(d, rows[i + 1], rows[i]);
      const auto odd = hn::ConcatOdd(d, rows[i + 1], rows[i]);
      const auto left = hn::ConcatEven(d, even - odd, even + odd);
      const auto right = hn::ConcatOdd(d, even - odd, even + odd);
      sums += hn::Abs(left + right) + hn::Abs(left - right);
    }
    return sums;
  }

  const RefinePass& pass_;
  Block block_;
  const Sample* pixels_;
  // The target's too.
  std::ptrdiff_t stride_;
};

// A row of blocks reads more rows of pixels at once than a processor follows by itself. Each block
// therefore fetches its share of the next row's, in address order.
template <class Sample>
HWY_INLINE void prefetch_next_row(const Samples& size, const void* plane, const Block& block) {
  if (plane == nullptr) return;
  const std::ptrdiff_t top = std::clamp(block.top + block.height, 0, size.height - 1);
  const Sample* share = static_cast<const Sample*>(plane) + top * size.stride +
                        std::ptrdiff_t{block.left} * block.height;
  for (int i = 0; i < block.width * block.height; i += 64 / sizeof(Sample)) {
    __builtin_prefetch(share + i, 0, 2);
  }
}

template <class Sample, int kWidth>
void refine_blocks(const RefinePass& pass, int begin, int end) {
  for (int index = begin; index < end; ++index) {
    const int column = index % pass.out.grid.columns;
    const int row = index / pass.out.grid.columns;
    const Block block = pass.out.grid.block(column, row);
    const BlockMatcher<Sample, kWidth> matcher(pass, block);
    const Match match = BlockSearch(pass, block, matcher).run();
    pass.out.set(column, row, match);
    if (kWidth < kMacroblock) continue;
    const Block moved{block.left, block.top + match.vector.y / kPixel, block.width, block.height};
    prefetch_next_row<Sample>(pass.picture, pass.picture.data, block);
    for (const void* plane : pass.target.planes)
      prefetch_next_row<Sample>(pass.picture, plane, moved);
  }
}

}  // namespace
}  // namespace tiepoint::block_motion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace tiepoint::block_motion {

void refine_cpu(const Context& context, const RefinePass& pass) {
  const Grid& grid = pass.out.grid;
  const auto refine = visit_depth(pass.picture.deep, [&]<class Sample>(Sample) {
    using HWY_NAMESPACE::refine_blocks;
    constexpr std::array kByWidth = {refine_blocks<Sample, 4>, refine_blocks<Sample, 8>,
                                     refine_blocks<Sample, 16>};
    return kByWidth.at(grid.shape.width_bits - 2);
  });
  context.parallel_for(grid.size(), 64,
                       [&](int begin, int end, int /*worker*/) { refine(pass, begin, end); });
}

}  // namespace tiepoint::block_motion
