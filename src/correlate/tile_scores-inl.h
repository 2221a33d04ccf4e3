// The scores of one tile on the CPU: load, multiply, normalise.
#if defined(TIEPOINT_CORRELATE_TILE_SCORES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TIEPOINT_CORRELATE_TILE_SCORES_INL_H_
#undef TIEPOINT_CORRELATE_TILE_SCORES_INL_H_
#else
#define TIEPOINT_CORRELATE_TILE_SCORES_INL_H_
#endif

#include <algorithm>
#include <cmath>
#include <optional>

#include "correlate/box_sums-inl.h"
#include "correlate/cpu_plan.h"
#include "correlate/products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tiepoint::HWY_NAMESPACE {

// A typical valid value of an image, to subtract so that floats keep the texture at any level.
inline float typical_level(const Plane<const float>& image) {
  const float* middle = image.row(image.height / 2);
  const float a = middle[image.width / 6];
  const float b = middle[image.width / 2];
  const float c = middle[image.width * 5 / 6];
  if (!std::isnan(a + b + c)) return std::max(std::min(a, b), std::min(std::max(a, b), c));
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      if (!std::isnan(image.at(x, y))) return image.at(x, y);
    }
  }
  return 0;
}

struct Moments {
  double sum, squares;
  int valid;
};

// Copies an image less `level`, with zeros for invalid pixels and to the end of the last vector.
inline Moments copy_centred(const Plane<const float>& from, float level, const Plane<float>& to) {
  const hn::ScalableTag<float> d;
  const auto levels = hn::Set(d, level);
  auto sum = hn::Zero(d);
  auto squares = sum;
  std::size_t valid = 0;
  const auto copy = [&](int x, int y, auto wanted) {
    const auto pixels = hn::LoadU(d, &from.at(x, y));
    const auto counts = hn::AndNot(hn::IsNaN(pixels), wanted);
    const auto centred = hn::IfThenElseZero(counts, pixels - levels);
    hn::Store(centred, d, &to.at(x, y));
    sum += centred;
    squares = hn::MulAdd(centred, centred, squares);
    valid += hn::CountTrue(d, counts);
  };
  const int last = (from.width - 1) / kLanes<float> * kLanes<float>;
  const auto all = hn::FirstN(d, kLanes<float>);
  const auto tail = hn::FirstN(d, from.width - last);
  for (int y = 0; y < from.height; ++y) {
    for (int x = 0; x < last; x += kLanes<float>) copy(x, y, all);
    copy(last, y, tail);
  }
  return {sum_of_lanes(d, sum), sum_of_lanes(d, squares), static_cast<int>(valid)};
}

// One thread's scratch memory, and the steps that use it.
class TileScores {
 public:
  TileScores(const Context& context, const correlate::Shape& shape, const correlate::CpuPlan& plan)
      : context_(&context),
        shape_(shape),
        plan_(plan),
        pattern_(context, shape.width, shape.height + kRowBlock),
        window_(context, plan.tiling.columns + shape.width + kLanes<float>,
                plan.tiling.rows + shape.height + 2 * kRowBlock),
        scores_(context, plan.tiling.columns, plan.tiling.rows + kRowBlock, 1),
        box_lines_(BoxSums::allocate(context, window_.plane().width)) {
    if (plan.fft_width > 0) spectral_.emplace(context, plan.fft_width, plan.fft_height);
  }

  void set_pattern(const Plane<const float>& source) {
    const Plane<float> pattern = sized(pattern_, shape_.width, shape_.height);
    const float level = typical_level(source);
    const Moments first = copy_centred(source, level, pattern);
    const auto mean = static_cast<float>(level + first.sum / std::max(first.valid, 1));
    copy_centred(source, mean, pattern);
    auto sum = hn::Zero(Wide());
    auto squares = sum;
    for (int y = 0; y < pattern.height; ++y) {
      for (int x = 0; x < pattern.width; x += BoxSums::kN) {
        const auto pixels = BoxSums::widen(&pattern.at(x, y));
        sum += pixels;
        squares = hn::MulAdd(pixels, pixels, squares);
      }
    }
    pattern_mean_ = sum_of_lanes(Wide(), sum) / pixels();
    const double energy = sum_of_lanes(Wide(), squares) - pixels() * square(pattern_mean_);
    pattern_scale_ = energy > 0 ? 1 / std::sqrt(energy) : 0;
    if (spectral_) spectral_->set_pattern(pattern);
    precise_has_pattern_ = false;
  }

  // Good enough to find a peak in, and with a ring of kOutside. Windows that rounding has swamped
  // score 0.
  Plane<const float> approximate(const Plane<const float>& source) {
    const Moments moments = multiply(source);
    normalise(source, moments, 1e-9, 0);
    const Plane<float> scores = finish(source, moments);
    for (const int y : {-1, scores.height})
      std::fill_n(&scores.at(-1, y), scores.width + 2, correlate::kOutside);
    for (int y = 0; y < scores.height; ++y)
      scores.at(-1, y) = scores.at(scores.width, y) = correlate::kOutside;
    return scores;
  }

  // Within 1e-4, or else kUnresolved.
  Plane<const float> accurate(const Plane<const float>& source) {
    Moments moments = multiply(source);
    if (!normalise(source, moments, 1e-5, correlate::kUnresolved)) return finish(source, moments);
    const int unresolved = mark_flat(source);
    // Beyond this, resolving them one at a time would cost more than transforms in doubles.
    if (spectral_ && unresolved * pixels() > 8.0 * plan_.fft_width * plan_.fft_height) {
      if (!precise_) precise_.emplace(*context_, plan_.fft_width, plan_.fft_height);
      if (!precise_has_pattern_)
        precise_->set_pattern(sized(pattern_, shape_.width, shape_.height));
      precise_has_pattern_ = true;
      moments = copy_centred(source, 0, window_for(source));
      precise_->multiply(window_for(source), scores_for(source));
      if (normalise(source, moments, 1e-10, correlate::kUnresolved)) mark_flat(source);
    }
    return finish(source, moments);
  }

 private:
  using Wide = BoxSums::Tag;
  using Narrow = hn::Rebind<float, Wide>;

  static Plane<float> sized(const PlaneBuffer<float>& buffer, int width, int height) {
    return {buffer.plane().data, width, height, buffer.plane().stride};
  }
  [[nodiscard]] Plane<float> window_for(const Plane<const float>& source) const {
    return sized(window_, source.width, source.height);
  }
  [[nodiscard]] Plane<float> scores_for(const Plane<const float>& source) const {
    return sized(scores_, source.width - shape_.width + 1, source.height - shape_.height + 1);
  }
  [[nodiscard]] double pixels() const { return static_cast<double>(shape_.width) * shape_.height; }

  Moments multiply(const Plane<const float>& source) {
    const Plane<float> window = window_for(source);
    const Moments moments = copy_centred(source, typical_level(source), window);
    if (spectral_) {
      spectral_->multiply(window, scores_for(source));
    } else {
      multiply_directly(sized(pattern_, shape_.width, shape_.height), window, scores_for(source));
    }
    return moments;
  }

  // Turns the products into scores. A window whose variance is under `resolution` times the mean
  // square of its own or of the tile's pixels gets `unresolved`. Returns whether any did.
  bool normalise(const Plane<const float>& source, const Moments& moments, double resolution,
                 float unresolved) {
    const Plane<float> scores = scores_for(source);
    // Measuring in units of the tile's contrast keeps any range of values within floats.
    const double typical = pixels() * moments.squares / (source.width * source.height);
    const double unit = typical > 0 && pattern_scale_ > 0 ? 1 / typical : 0;
    const auto per_pixel = hn::Set(Wide(), 1 / pixels());
    const auto pattern_mean = hn::Set(Wide(), pattern_mean_);
    const auto product_scale = hn::Set(Wide(), pattern_scale_ * std::sqrt(unit));
    const auto units = hn::Set(Wide(), unit);
    const auto one = hn::Set(Narrow(), 1);
    const auto limit = hn::Set(Narrow(), static_cast<float>(resolution));
    const auto substitute = hn::Set(Narrow(), unit > 0 ? unresolved : 0);
    auto any = hn::FirstN(Narrow(), 0);
    BoxSums boxes(box_lines_, window_for(source), shape_.width, shape_.height);
    for (int y = 0; y < scores.height; ++y) {
      boxes.next_row();
      for (int x = 0; x < scores.width; x += BoxSums::kN) {
        const auto sum = boxes.sums(x);
        const auto squares = boxes.squares(x);
        const auto product = hn::NegMulAdd(pattern_mean, sum, BoxSums::widen(&scores.at(x, y)));
        const auto energy =
            hn::DemoteTo(Narrow(), hn::NegMulAdd(sum * per_pixel, sum, squares) * units);
        const auto score = hn::DemoteTo(Narrow(), product * product_scale) / hn::Sqrt(energy);
        const auto swamped = energy < limit * hn::Max(hn::DemoteTo(Narrow(), squares * units), one);
        any = hn::Or(any, hn::And(swamped, hn::FirstN(Narrow(), scores.width - x)));
        hn::Store(hn::IfThenElse(swamped, substitute, hn::Clamp(score, hn::Neg(one), one)),
                  Narrow(), &scores.at(x, y));
      }
    }
    return unit > 0 && !hn::AllFalse(Narrow(), any);
  }

  // Calls update(score, marked) for every placement, with whether its box holds a marked pixel.
  template <class Marks, class Update>
  void for_marked(const Plane<const float>& source, const Marks& marks, const Update& update) {
    const Plane<float> window = window_for(source);
    const Plane<float> scores = scores_for(source);
    for (int y = 0; y < window.height; ++y) {
      for (int x = 0; x < window.width; ++x) window.at(x, y) = marks(x, y) ? 1 : 0;
    }
    BoxSums boxes(box_lines_, window, shape_.width, shape_.height);
    for (int y = 0; y < scores.height; ++y) {
      boxes.next_row();
      for (int x = 0; x < scores.width; x += BoxSums::kN) {
        const auto marked = hn::DemoteTo(Narrow(), boxes.sums(x)) > hn::Zero(Narrow());
        hn::Store(update(hn::Load(Narrow(), &scores.at(x, y)), marked), Narrow(), &scores.at(x, y));
      }
    }
  }

  // Gives 0 to windows in which no pixel differs from the next, and counts those still unresolved.
  int mark_flat(const Plane<const float>& source) {
    for_marked(
        source,
        [&](int x, int y) {
          const float pixel = source.at(x, y);
          return pixel != source.at(std::min(x + 1, source.width - 1), y) ||
                 pixel != source.at(x, std::min(y + 1, source.height - 1));
        },
        [](auto scores, auto varies) { return hn::IfThenElseZero(varies, scores); });
    const Plane<float> scores = scores_for(source);
    std::ptrdiff_t count = 0;
    for (int y = 0; y < scores.height; ++y) {
      count += std::count(scores.row(y), scores.row(y) + scores.width, correlate::kUnresolved);
    }
    return static_cast<int>(count);
  }

  Plane<float> finish(const Plane<const float>& source, const Moments& moments) {
    if (moments.valid < source.width * source.height) {
      for_marked(
          source, [&](int x, int y) { return std::isnan(source.at(x, y)); },
          [](auto scores, auto invalid) {
            return hn::IfThenElse(invalid, hn::Set(Narrow(), kNan), scores);
          });
    }
    return scores_for(source);
  }

  const Context* context_;
  correlate::Shape shape_;
  correlate::CpuPlan plan_;
  PlaneBuffer<float> pattern_;  // Less its mean, as far as floats allow.
  double pattern_mean_ = 0;     // What is left of the mean.
  double pattern_scale_ = 0;    // One over the norm; 0 for a flat template.
  PlaneBuffer<float> window_;
  PlaneBuffer<float> scores_;
  PlaneBuffer<double> box_lines_;
  std::optional<SpectralProducts<float>> spectral_;
  std::optional<SpectralProducts<double>> precise_;
  bool precise_has_pattern_ = false;
};

}  // namespace tiepoint::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
