// The CPU's search of every position of a tile, for all 41 partitions. A vector's lanes are
// positions. Highway includes this once for each target.
#if defined(TIEPOINT_MOTION_DENSE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TIEPOINT_MOTION_DENSE_INL_H_
#undef TIEPOINT_MOTION_DENSE_INL_H_
#else
#define TIEPOINT_MOTION_DENSE_INL_H_
#endif

#include "motion/window-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tiepoint::block_motion::HWY_NAMESPACE {

// The positions that one vector of keys holds, by the first of them.
struct Group {
  int column, row;
};

// A group of bytes is two rows of positions that lie four columns apart. The rows are two apart, so
// that they share most of their loads.
struct ByteKeys {
  using Window = ByteWindow;
  Vec<std::uint32_t> lanes;

  static bool starts_group(int column, int row) {
    return column % Window::kSpan < kCell && row % 4 < 2;
  }

  static ByteKeys bias(const Tile& tile, const Penalty& penalty, Group group) {
    alignas(32) std::uint64_t bits[2][kLanes<std::uint64_t>];
    for (int lane = 0; lane < kLanes<std::uint64_t>; ++lane) {
      bits[0][lane] = lane;
      bits[1][lane] = lane + kLanes<std::uint64_t>;
    }
    alignas(32) std::uint32_t keys[kLanes<std::uint32_t>];
    hn::Store(
        pack(hn::Load(Tag<std::uint64_t>(), bits[0]), hn::Load(Tag<std::uint64_t>(), bits[1])),
        Tag<std::uint32_t>(), keys);
    for (std::uint32_t& key : keys) {
      const int lane = static_cast<int>(key);
      key = tile.bias<std::uint32_t>(group.column + kCell * (lane % kLanes<std::uint64_t>),
                                     group.row + 2 * (lane / kLanes<std::uint64_t>), penalty);
    }
    return {hn::Load(Tag<std::uint32_t>(), keys)};
  }

  template <bool kClipped>
  static HWY_INLINE ByteKeys of_cell(Window::Cursor at) {
    return {hn::ShiftLeft<kRankBits>(
        pack(Window::cell<kClipped>(at), Window::cell<kClipped>(at.to_position(0, 2))))};
  }

  static HWY_INLINE ByteKeys most() { return {hn::Set(Tag<std::uint32_t>(), UINT32_MAX)}; }
  [[nodiscard]] HWY_INLINE ByteKeys plus(const ByteKeys& other) const {
    return {lanes + other.lanes};
  }
  HWY_INLINE void lower(const ByteKeys& other) { lanes = hn::Min(lanes, other.lanes); }
  [[nodiscard]] HWY_INLINE std::uint32_t least() const {
    return hn::GetLane(hn::MinOfLanes(Tag<std::uint32_t>(), lanes));
  }

  // Two vectors of small numbers as one, in whatever order the target is quickest at.
  static HWY_INLINE Vec<std::uint32_t> pack(Vec<std::uint64_t> a, Vec<std::uint64_t> b) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
    const Tag<std::int32_t> d;
    return hn::BitCast(
        Tag<std::uint32_t>(),
        hn::ReorderDemote2To(Tag<std::int16_t>(), hn::BitCast(d, a), hn::BitCast(d, b)));
#else
    const Tag<std::uint32_t> d;
    return hn::ConcatEven(d, hn::BitCast(d, b), hn::BitCast(d, a));
#endif
  }
};

// A group of 16-bit samples is a run of positions. Its keys need 40 bits, and doubles hold them
// exactly and have a minimum on every target.
struct DeepKeys {
  using Window = DeepWindow;
  Vec<double> low, high;

  static bool starts_group(int column, int /*row*/) { return column % Window::kSpan == 0; }

  static DeepKeys bias(const Tile& tile, const Penalty& penalty, Group group) {
    alignas(32) double keys[Window::kSpan];
    for (int lane = 0; lane < Window::kSpan; ++lane) {
      keys[lane] =
          static_cast<double>(tile.bias<std::uint64_t>(group.column + lane, group.row, penalty));
    }
    return {hn::Load(Tag<double>(), keys), hn::Load(Tag<double>(), keys + kLanes<double>)};
  }

  template <bool kClipped>
  static HWY_INLINE DeepKeys of_cell(Window::Cursor at) {
    const hn::Half<Tag<std::int32_t>> half;
    const auto sads = hn::BitCast(Tag<std::int32_t>(), Window::cell_run<kClipped>(at));
    const auto scale = hn::Set(Tag<double>(), 1 << kRankBits);
    return {hn::PromoteTo(Tag<double>(), hn::LowerHalf(half, sads)) * scale,
            hn::PromoteTo(Tag<double>(), hn::UpperHalf(half, sads)) * scale};
  }

  static HWY_INLINE DeepKeys most() {
    return {hn::Set(Tag<double>(), 0x1p52), hn::Set(Tag<double>(), 0x1p52)};
  }
  [[nodiscard]] HWY_INLINE DeepKeys plus(const DeepKeys& other) const {
    return {low + other.low, high + other.high};
  }
  HWY_INLINE void lower(const DeepKeys& other) {
    low = hn::Min(low, other.low);
    high = hn::Min(high, other.high);
  }
  [[nodiscard]] HWY_INLINE std::uint64_t least() const {
    return static_cast<std::uint64_t>(
        hn::GetLane(hn::MinOfLanes(Tag<double>(), hn::Min(low, high))));
  }
};

// The least keys so far of a square and its four halves.
template <class Keys>
struct SquareMinima {
  Keys whole, upper, lower, left, right;

  HWY_INLINE SquareMinima()
      : whole(Keys::most()), upper(whole), lower(whole), left(whole), right(whole) {}

  // Takes the keys of the square's quarters in rows, and returns their sum.
  HWY_INLINE Keys add(const Keys (&quarters)[4]) {
    const Keys upper_half = quarters[0].plus(quarters[1]);
    const Keys lower_half = quarters[2].plus(quarters[3]);
    const Keys sum = upper_half.plus(lower_half);
    upper.lower(upper_half);
    lower.lower(lower_half);
    left.lower(quarters[0].plus(quarters[2]));
    right.lower(quarters[1].plus(quarters[3]));
    whole.lower(sum);
    return sum;
  }

  template <class Key>
  HWY_INLINE void report(Partition square, Key (&least)[kPartitions]) const {
    const auto [shape, column, row] = square;
    least[number_of(square)] = whole.least();
    least[number_of({shape + 1, column, 2 * row})] = upper.least();
    least[number_of({shape + 1, column, 2 * row + 1})] = lower.least();
    least[number_of({shape + 2, 2 * column, row})] = left.least();
    least[number_of({shape + 2, 2 * column + 1, row})] = right.least();
  }
};

// Goes through a tile once for each 8x8 quadrant, whose nine minima then stay in registers.
template <class Keys>
class DenseSearch {
 public:
  using Window = Keys::Window;
  using Key = KeyOf<typename Window::Sample>;

  DenseSearch(const Tile& tile, const Penalty& penalty) {
    for (int row = 0; row < tile.rows; ++row) {
      for (int column = 0; column < tile.columns; ++column) {
        if (!Keys::starts_group(column, row)) continue;
        groups_[count_] = {column, row};
        biases_[count_++] = Keys::bias(tile, penalty, {column, row});
      }
    }
  }

  template <bool kClipped>
  HWY_NOINLINE void search(const Window& window, Key (&least)[kPartitions]) {
    for (int quadrant = 0; quadrant < 4; ++quadrant) {
      search_quadrant<kClipped>(window, quadrant, least);
    }
    SquareMinima<Keys> macroblock;
    for (int i = 0; i < count_; ++i) macroblock.add(quadrants_[i]);
    macroblock.report({kShape16, 0, 0}, least);
  }

 private:
  // With the narrowest vectors a group has four positions.
  static constexpr int kMostGroups = ceil_div(kTileSide, 4) * kTileSide;

  template <bool kClipped>
  HWY_INLINE void search_quadrant(const Window& window, int quadrant, Key (&least)[kPartitions]) {
    const int column = quadrant % 2;
    const int row = quadrant / 2;
    SquareMinima<Keys> square;
    Keys least_cells[4] = {Keys::most(), Keys::most(), Keys::most(), Keys::most()};
    const auto corner = window.start().to_pixel(2 * kCell * column, 2 * kCell * row);
    for (int i = 0, count = count_; i < count; ++i) {
      const auto at = corner.to_position(groups_[i].column, groups_[i].row);
      Keys cells[4];
      TIEPOINT_UNROLL
      for (int cell = 0; cell < 4; ++cell) {
        const auto own = at.to_pixel(cell % 2 * kCell, cell / 2 * kCell);
        cells[cell] = Keys::template of_cell<kClipped>(own).plus(biases_[i]);
        least_cells[cell].lower(cells[cell]);
      }
      quadrants_[i][quadrant] = square.add(cells);
    }
    square.report({kShape8, column, row}, least);
    TIEPOINT_UNROLL
    for (int cell = 0; cell < 4; ++cell) {
      least[number_of({kShape4, 2 * column + cell % 2, 2 * row + cell / 2})] =
          least_cells[cell].least();
    }
  }

  Keys biases_[kMostGroups];
  Keys quadrants_[kMostGroups][4];
  Group groups_[kMostGroups];
  int count_ = 0;
};

}  // namespace tiepoint::block_motion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
