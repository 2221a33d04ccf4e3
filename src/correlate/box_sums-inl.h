// Sums and sums of squares over a box that slides across a window, one row of placements at a time.
#if defined(TIEPOINT_CORRELATE_BOX_SUMS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TIEPOINT_CORRELATE_BOX_SUMS_INL_H_
#undef TIEPOINT_CORRELATE_BOX_SUMS_INL_H_
#else
#define TIEPOINT_CORRELATE_BOX_SUMS_INL_H_
#endif

#include "core/buffer.h"
#include "core/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tiepoint::HWY_NAMESPACE {

// In double precision, which is exact for 16-bit samples. Running sums go down the columns, and
// prefix sums of those go across.
class BoxSums {
 public:
  using Tag = hn::ScalableTag<double>;
  using Doubles = hn::Vec<Tag>;
  static constexpr int kN = kLanes<double>;

  // Two lines of column sums, and two pairs of lines of prefix sums.
  static PlaneBuffer<double> allocate(const Context& context, int max_window_width) {
    return {context, max_window_width + 3 * kN, 6};
  }

  static HWY_INLINE Doubles widen(const float* from) {
    return hn::PromoteTo(Tag(), hn::LoadU(hn::Rebind<float, Tag>(), from));
  }

  // Starts before the first row of placements.
  HWY_INLINE BoxSums(const PlaneBuffer<double>& lines, const Plane<const float>& window,
                     int box_width, int box_height)
      : lines_(lines.plane()), window_(window), width_(box_width), height_(box_height) {
    for (int x = 0; x < window.width; x += kN) {
      Doubles sum = hn::Zero(Tag());
      Doubles squares = sum;
      for (int y = 0; y < box_height - 1; ++y) {
        const Doubles pixels = widen(&window.at(x, y));
        sum += pixels;
        squares = hn::MulAdd(pixels, pixels, squares);
      }
      hn::Store(sum, Tag(), line(0) + x);
      hn::Store(squares, Tag(), line(1) + x);
    }
    sum_row();
  }

  // Works one row ahead, because a vector that was just stored is slow to load at another offset.
  HWY_INLINE void next_row() {
    current_ = line(2 + row_ % 2 * 2) + kN - 1;
    ++row_;
    if (row_ + height_ <= window_.height) sum_row();
  }

  // For the placements from column x on.
  [[nodiscard]] HWY_INLINE Doubles sums(int x) const { return box(current_ + x); }
  [[nodiscard]] HWY_INLINE Doubles squares(int x) const {
    return box(current_ + lines_.stride + x);
  }

 private:
  HWY_INLINE void sum_row() {
    const Tag d;
    const float* entering = window_.row(row_ + height_ - 1);
    const float* leaving = window_.row(row_);
    // A line of prefix sums starts with one vector of zeros.
    double* const prefixes = line(2 + row_ % 2 * 2) + kN;
    double* const lines[4] = {line(0), line(1), prefixes, prefixes + lines_.stride};
    Doubles sum_before = hn::Zero(d);
    Doubles squares_before = sum_before;
    for (int x = 0, width = window_.width; x < width; x += kN) {
      const Doubles in = widen(entering + x);
      const Doubles out = widen(leaving + x);
      const Doubles sum = hn::Load(d, lines[0] + x) + in;
      const Doubles squares = hn::MulAdd(in, in, hn::Load(d, lines[1] + x));
      hn::Store(sum - out, d, lines[0] + x);
      hn::Store(hn::NegMulAdd(out, out, squares), d, lines[1] + x);
      hn::Store(prefix(sum, sum_before), d, lines[2] + x);
      hn::Store(prefix(squares, squares_before), d, lines[3] + x);
    }
  }

  [[nodiscard]] double* line(int index) const { return lines_.row(index); }

  [[nodiscard]] HWY_INLINE Doubles box(const double* before) const {
    return hn::LoadU(Tag(), before + width_) - hn::LoadU(Tag(), before);
  }

  // Inclusive prefix sums on top of `before`, which is moved past these lanes.
  static HWY_INLINE Doubles prefix(Doubles values, Doubles& before) {
    const Tag d;
    const hn::RebindToSigned<Tag> indices;
    TIEPOINT_UNROLL
    for (int shift = 1; shift < kN; shift *= 2) {
      const auto from = hn::And(hn::Iota(indices, kN - shift), hn::Set(indices, kN - 1));
      values += hn::IfThenZeroElse(hn::FirstN(d, shift),
                                   hn::TableLookupLanes(values, hn::IndicesFromVec(d, from)));
    }
    const Doubles result = values + before;
    before += hn::TableLookupLanes(values, hn::IndicesFromVec(d, hn::Set(indices, kN - 1)));
    return result;
  }

  Plane<double> lines_;
  Plane<const float> window_;
  int width_;
  int height_;
  int row_ = 0;
  const double* current_ = nullptr;
};

}  // namespace tiepoint::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
