// One-dimensional Fourier transforms of a vector of signals at a time, one in each lane.
//
// The forward transform decimates in frequency and the inverse in time, both in place. The spectrum
// is left in scrambled order, which does not matter to a product of spectra.
#if defined(TIEPOINT_CORRELATE_FFT_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TIEPOINT_CORRELATE_FFT_INL_H_
#undef TIEPOINT_CORRELATE_FFT_INL_H_
#else
#define TIEPOINT_CORRELATE_FFT_INL_H_
#endif

#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "core/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tiepoint::HWY_NAMESPACE {

template <class T>
struct alignas(kLanes<T> * sizeof(T)) Complex {
  typename VectorOf<T, kLanes<T>>::Type re, im;

  HWY_INLINE Complex operator+(const Complex& z) const { return {re + z.re, im + z.im}; }
  HWY_INLINE Complex operator-(const Complex& z) const { return {re - z.re, im - z.im}; }
  HWY_INLINE Complex operator*(T factor) const { return {re * factor, im * factor}; }
  template <class Factor>
  [[nodiscard]] HWY_INLINE Complex times(Factor real, Factor imaginary) const {
    return {re * real - im * imaginary, re * imaginary + im * real};
  }
};

// a - i b and a + i b.
template <class T>
HWY_INLINE void cross_over(Complex<T> a, Complex<T> b, Complex<T>& minus, Complex<T>& plus) {
  minus = {a.re + b.im, a.im - b.re};
  plus = {a.re - b.im, a.im + b.re};
}

// The discrete Fourier transform of 2 to 5 values.
template <class T, int Radix>
HWY_INLINE void butterfly(Complex<T> (&x)[Radix]) {
  const Complex<T> first = x[0];
  if constexpr (Radix == 2) {
    x[0] = first + x[1];
    x[1] = first - x[1];
  } else if constexpr (Radix == 3) {
    const Complex<T> sum = x[1] + x[2];
    x[0] = first + sum;
    cross_over(first - sum * T{0.5}, (x[1] - x[2]) * (std::numbers::sqrt3_v<T> / 2), x[1], x[2]);
  } else if constexpr (Radix == 4) {
    const Complex<T> even = first + x[2];
    const Complex<T> odd = x[1] + x[3];
    cross_over(first - x[2], x[1] - x[3], x[1], x[3]);
    x[0] = even + odd;
    x[2] = even - odd;
  } else {
    // The cosines and sines of a fifth and of two fifths of a turn.
    constexpr T kCos1 = 0.30901699437494742, kCos2 = -0.80901699437494742;
    constexpr T kSin1 = 0.95105651629515357, kSin2 = 0.58778525229247313;
    const Complex<T> sum1 = x[1] + x[4], sum2 = x[2] + x[3];
    const Complex<T> gap1 = x[1] - x[4], gap2 = x[2] - x[3];
    x[0] = first + sum1 + sum2;
    cross_over(first + sum1 * kCos1 + sum2 * kCos2, gap1 * kSin1 + gap2 * kSin2, x[1], x[4]);
    cross_over(first + sum1 * kCos2 + sum2 * kCos1, gap1 * kSin2 - gap2 * kSin1, x[2], x[3]);
  }
}

template <class T>
class Fft {
 public:
  // The size has no prime factor above 5.
  explicit Fft(int size) : size_(size) {
    for (const int radix : {5, 3, 4, 2}) {
      for (; size % radix == 0; size /= radix) {
        Stage& stage = stages_.emplace_back(Stage{radix, size / radix, {}});
        for (int j = 0; j < stage.span; ++j) {
          for (int k = 1; k < radix; ++k) {
            const double angle = -2 * std::numbers::pi * j * k / size;
            stage.twiddles.emplace_back(std::cos(angle), std::sin(angle));
          }
        }
      }
    }
  }

  [[nodiscard]] int size() const { return size_; }
  void forward(Complex<T>* data) const { run<false>(data, 0, size_); }
  // Returns the signal times the size.
  void inverse(Complex<T>* data) const { run<true>(data, 0, size_); }

 private:
  struct Stage {
    int radix;
    int span;  // The distance between the values of one butterfly.
    std::vector<std::pair<T, T>> twiddles;
  };

  // Exchanging the real and imaginary parts before and after turns a transform into its inverse.
  template <bool Inverse>
  static HWY_INLINE Complex<T> turned(const Complex<T>& z) {
    return Inverse ? Complex<T>{z.im, z.re} : z;
  }

  template <bool Inverse, int Radix, bool Twiddled>
  static HWY_INLINE void step(Complex<T>* data, std::ptrdiff_t span, const std::pair<T, T>* w) {
    Complex<T> x[Radix];
    TIEPOINT_UNROLL
    for (int k = 0; k < Radix; ++k) x[k] = turned<Inverse>(data[k * span]);
    if constexpr (!Inverse) butterfly(x);
    if constexpr (Twiddled) {
      TIEPOINT_UNROLL
      for (int k = 1; k < Radix; ++k) x[k] = x[k].times(w[k - 1].first, w[k - 1].second);
    }
    if constexpr (Inverse) butterfly(x);
    TIEPOINT_UNROLL
    for (int k = 0; k < Radix; ++k) data[k * span] = turned<Inverse>(x[k]);
  }

  template <bool Inverse, int Radix>
  static void pass(const Stage& stage, Complex<T>* data, int count) {
    const std::ptrdiff_t span = stage.span;
    const std::pair<T, T>* twiddles = stage.twiddles.data();
    for (const Complex<T>* end = data + count; data < end; data += Radix * span) {
      step<Inverse, Radix, false>(data, span, twiddles);
      for (std::ptrdiff_t j = 1; j < span; ++j) {
        step<Inverse, Radix, true>(data + j, span, twiddles + j * (Radix - 1));
      }
    }
  }

  template <bool Inverse>
  static void pass(const Stage& stage, Complex<T>* data, int count) {
    switch (stage.radix) {
      case 2:
        return pass<Inverse, 2>(stage, data, count);
      case 3:
        return pass<Inverse, 3>(stage, data, count);
      case 4:
        return pass<Inverse, 4>(stage, data, count);
      default:
        return pass<Inverse, 5>(stage, data, count);
    }
  }

  // The stages from `index` on. Blocks too large for the first cache are finished one at a time.
  template <bool Inverse>
  void run(Complex<T>* data, std::size_t index, int count) const {  // NOLINT(*-no-recursion)
    if (index == stages_.size()) return;
    const Stage& stage = stages_[index];
    if constexpr (!Inverse) pass<Inverse>(stage, data, count);
    const int block = count * sizeof(Complex<T>) > (24 << 10) ? stage.span : count;
    for (int first = 0; first < count; first += block) run<Inverse>(data + first, index + 1, block);
    if constexpr (Inverse) pass<Inverse>(stage, data, count);
  }

  int size_;
  std::vector<Stage> stages_;
};

}  // namespace tiepoint::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
