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

  BoxSums(const Context& context, int max_window_width)
      : stride_(round_up(max_window_width, 8) + 16),
        lines_(context, static_cast<std::size_t>(4) * stride_) {
    context.fill(lines_.data(), 0, lines_.size_bytes());
  }

  static HWY_INLINE Doubles widen(const float* from) {
    return hn::PromoteTo(Tag(), hn::LoadU(hn::Rebind<float, Tag>(), from));
  }

  // Goes to before the first row of placements.
  void start(const Plane<const float>& window, int box_width, int box_height) {
    window_ = window;
    width_ = box_width;
    height_ = box_height;
    row_ = 0;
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
  }

  HWY_INLINE void next_row() {
    const Tag d;
    const float* entering = window_.row(row_ + height_ - 1);
    const float* leaving = window_.row(row_++);
    double* const lines[4] = {line(0), line(1), line(2) + kN, line(3) + kN};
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

  // For the placements from column x on.
  [[nodiscard]] HWY_INLINE Doubles sums(int x) const { return box(line(2), x); }
  [[nodiscard]] HWY_INLINE Doubles squares(int x) const { return box(line(3), x); }

 private:
  [[nodiscard]] double* line(int index) const {
    return lines_.data() + std::ptrdiff_t{index} * stride_;
  }

  // A line of prefix sums starts with one vector of zeros.
  [[nodiscard]] HWY_INLINE Doubles box(const double* prefixes, int x) const {
    const double* before = prefixes + kN - 1 + x;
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

  int stride_;
  Buffer<double> lines_;
  Plane<const float> window_;
  int width_ = 0;
  int height_ = 0;
  int row_ = 0;
};

}  // namespace tiepoint::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
