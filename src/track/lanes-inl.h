// A CPU vector as the `Lanes` of track/texture.h: consecutive pixels of one row of a subset.
#if defined(TIEPOINT_TRACK_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TIEPOINT_TRACK_LANES_INL_H_
#undef TIEPOINT_TRACK_LANES_INL_H_
#else
#define TIEPOINT_TRACK_LANES_INL_H_
#endif

#include <algorithm>
#include <cstdint>

#include "core/simd-inl.h"
#include "image/spline.h"

HWY_BEFORE_NAMESPACE();
namespace tiepoint::HWY_NAMESPACE {

// These functions are called from shared code that is compiled for no particular target until it
// has been inlined, so they cannot be forced inline themselves; the kernels flatten them.
class VectorLanes {
 public:
  static constexpr int kN = kLanes<float>;
  using Floats = FloatsOf<kN>;
  using Tag = hn::FixedTag<float, kN>;
  using Words = hn::RebindToUnsigned<Tag>;
  using Ints = hn::RebindToSigned<Tag>;

  struct Gradient {
    Floats x, y;
    hn::Mask<Tag> unusable;

    [[nodiscard]] Floats keep(Floats values) const {
      return hn::IfThenZeroElse(unusable, as_highway(values)).raw;
    }
  };

  struct Pixels {
    Floats x, y;
    hn::Mask<Tag> inside;
    std::ptrdiff_t offset;

    [[nodiscard]] Floats load(const float* centre) const {
      return load_floats<Floats>(centre + offset);
    }

    [[nodiscard]] Gradient gradient(const std::uint32_t* centre) const {
      const auto words =
          hn::IfThenElseZero(hn::RebindMask(Words(), inside), hn::LoadU(Words(), centre + offset));
      return {hn::BitCast(Tag(), words & hn::Set(Words(), 0xffff0000U)).raw,
              hn::BitCast(Tag(), hn::ShiftLeft<16>(words)).raw,
              hn::RebindMask(Tag(), words == hn::Zero(Words()))};
    }

    [[nodiscard]] Floats interpolate(const float* origin, int stride, Floats at_x,
                                     Floats at_y) const {
      const auto left = hn::Floor(as_highway(at_x));
      const auto top = hn::Floor(as_highway(at_y));
      Floats wx[4];
      Floats wy[4];
      spline_weights<Floats>(at_x - left.raw, wx);
      spline_weights<Floats>(at_y - top.raw, wy);
      const auto cells =
          hn::ConvertTo(Ints(), top) * hn::Set(Ints(), stride) + hn::ConvertTo(Ints(), left);
      origin -= stride + 1;

      // Under the usual small strains the lanes fall in consecutive cells of one row.
      const int first = hn::GetLane(cells);
      const auto apart = cells - hn::Iota(Ints(), 0) != hn::Set(Ints(), first);
      Floats columns[4];
      if (hn::AllFalse(Ints(), hn::And(apart, hn::RebindMask(Ints(), inside)))) {
        const float* taps = origin + first;
        TIEPOINT_UNROLL
        for (int i = 0; i < 4; ++i) {
          columns[i] = wy[0] * load_floats<Floats>(taps + i);
          TIEPOINT_UNROLL
          for (std::ptrdiff_t j = 1; j < 4; ++j) {
            columns[i] += wy[j] * load_floats<Floats>(taps + j * stride + i);
          }
        }
      } else {
        gather_columns(origin, stride, hn::IfThenElseZero(hn::RebindMask(Ints(), inside), cells),
                       wy, columns);
      }
      return wx[0] * columns[0] + wx[1] * columns[1] + (wx[2] * columns[2] + wx[3] * columns[3]);
    }
  };

  explicit VectorLanes(int stride) : stride_(stride) {}

  template <class Visit>
  void for_pixels(int side, const Visit& visit) const {
    const int half = side / 2;
    for (int x = -half; x <= half; x += kN) {
      Pixels pixels{hn::Iota(Tag(), 0).raw + static_cast<float>(x),
                    Floats{} - static_cast<float>(half),
                    hn::FirstN(Tag(), std::min(half + 1 - x, kN)), x - half * stride_};
      for (int y = -half; y <= half; ++y, pixels.y += 1.0F, pixels.offset += stride_) visit(pixels);
    }
  }

  [[nodiscard]] static float sum(Floats values) { return sum_of_lanes(Tag(), as_highway(values)); }
  [[nodiscard]] static bool is_first() { return true; }

 private:
  // Block b of the result holds the four floats at `from` + cells[4 b].
  template <class D>
  static hn::Vec<D> load_blocks(D d, const float* from, const std::int32_t* cells) {
    if constexpr (hn::MaxLanes(D()) == 4) {
      return hn::LoadU(d, from + cells[0]);
    } else {
      const hn::Half<D> half;
      return hn::Combine(d, load_blocks(half, from, cells + hn::MaxLanes(half)),
                         load_blocks(half, from, cells));
    }
  }

  // The four taps in a row are one 128-bit load, which is far quicker than a gather. Lane `Lane` of
  // each block gets its four columns as a whole block.
  template <int Lane>
  static hn::Vec<Tag> weigh_rows(const float* origin, std::ptrdiff_t stride,
                                 const std::int32_t* cells, const Floats (&wy)[4]) {
    auto sum = hn::Zero(Tag());
    TIEPOINT_UNROLL
    for (int j = 0; j < 4; ++j) {
      sum = hn::MulAdd(hn::Broadcast<Lane>(as_highway(wy[j])),
                       load_blocks(Tag(), origin + j * stride, cells + Lane), sum);
    }
    return sum;
  }

  static void gather_columns(const float* origin, int stride, hn::Vec<Ints> cells,
                             const Floats (&wy)[4], Floats (&columns)[4]) {
    HWY_ALIGN std::int32_t offsets[kN];
    hn::Store(cells, Ints(), offsets);
    const auto a = weigh_rows<0>(origin, stride, offsets, wy);
    const auto b = weigh_rows<1>(origin, stride, offsets, wy);
    const auto c = weigh_rows<2>(origin, stride, offsets, wy);
    const auto d = weigh_rows<3>(origin, stride, offsets, wy);
    // Transposes each 4 x 4 block.
    const Tag tag;
    const auto low_ac = hn::InterleaveLower(tag, a, c), high_ac = hn::InterleaveUpper(tag, a, c);
    const auto low_bd = hn::InterleaveLower(tag, b, d), high_bd = hn::InterleaveUpper(tag, b, d);
    columns[0] = hn::InterleaveLower(tag, low_ac, low_bd).raw;
    columns[1] = hn::InterleaveUpper(tag, low_ac, low_bd).raw;
    columns[2] = hn::InterleaveLower(tag, high_ac, high_bd).raw;
    columns[3] = hn::InterleaveUpper(tag, high_ac, high_bd).raw;
  }

  std::ptrdiff_t stride_;
};

}  // namespace tiepoint::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
