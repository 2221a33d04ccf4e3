// The sums of products of a template with a window at every placement, directly or through spectra.
// Both planes are followed by zeros up to a whole number of vectors and of kRowBlock rows.
#if defined(TIEPOINT_CORRELATE_PRODUCTS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TIEPOINT_CORRELATE_PRODUCTS_INL_H_
#undef TIEPOINT_CORRELATE_PRODUCTS_INL_H_
#else
#define TIEPOINT_CORRELATE_PRODUCTS_INL_H_
#endif

#include <algorithm>

#include "core/buffer.h"
#include "core/simd-inl.h"
#include "correlate/fft-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tiepoint::HWY_NAMESPACE {

inline constexpr int kRowBlock = 4;

// `Rows` rows of one vector of placements. Four template rows go at once, so that each vector
// loaded from the window is used up to four times.
template <class V, int Rows>
void multiply_block(const Plane<const float>& pattern, const float* window, std::ptrdiff_t stride,
                    float* out, std::ptrdiff_t out_stride) {
  V sums[Rows] = {};
  for (int y = 0; y < pattern.height; y += kRowBlock) {
    for (int x = 0; x < pattern.width; ++x) {
      float weights[kRowBlock];
      TIEPOINT_UNROLL
      for (int k = 0; k < kRowBlock; ++k) weights[k] = pattern.at(x, y + k);
      const float* column = window + y * stride + x;
      TIEPOINT_UNROLL
      for (int row = 0; row < Rows + kRowBlock - 1; ++row) {
        const V pixels = load_floats<V>(column + row * stride);
        TIEPOINT_UNROLL
        for (int k = 0; k < kRowBlock; ++k) {
          if (row >= k && row - k < Rows) sums[row - k] += pixels * weights[k];
        }
      }
    }
  }
  TIEPOINT_UNROLL
  for (int row = 0; row < Rows; ++row) store_floats(sums[row], out + row * out_stride);
}

template <class V>
void multiply_columns(const Plane<const float>& pattern, const Plane<const float>& window,
                      const Plane<float>& out, int x) {
  // Four rows alone are too few sums to hide a multiply-add's latency, so twelve go as two sixes.
  for (int y = 0; y < out.height;) {
    const int left = out.height - y;
    const int rows = left <= 4 ? 4 : left <= 6 || (left > 8 && left <= 12) ? 6 : 8;
    const auto block = rows == 4   ? multiply_block<V, 4>
                       : rows == 6 ? multiply_block<V, 6>
                                   : multiply_block<V, 8>;
    block(pattern, &window.at(x, y), window.stride, &out.at(x, y), out.stride);
    y += rows;
  }
}

inline void multiply_directly(const Plane<const float>& pattern, const Plane<const float>& window,
                              const Plane<float>& out) {
  constexpr int kNarrow = std::min(kLanes<float>, 8);
  int x = 0;
  for (; x + kNarrow < out.width; x += kLanes<float>) {
    multiply_columns<Floats>(pattern, window, out, x);
  }
  if (x < out.width) multiply_columns<FloatsOf<kNarrow>>(pattern, window, out, x);
}

// The template is real, so one complex correlation serves two windows: the one for the upper half
// of the placements is the real part, and the one for the lower half the imaginary part.
//
// Columns are transformed a vector of them at a time. The results are stored transposed, so that
// the rows can be transformed in the same way.
template <class T>
class SpectralProducts {
 public:
  // Transforms of this size serve windows up to `width` wide, and placements up to
  // 2 (height - template height + 1) high.
  SpectralProducts(const Context& context, int width, int height)
      : across_(width),
        down_(height),
        bands_(ceil_div(height, kN)),
        band_stride_(round_up(width, kN) + 1),
        columns_(context, static_cast<std::size_t>(bands_) * kN),
        pattern_(context, static_cast<std::size_t>(bands_) * band_stride_),
        window_(context, pattern_.size()) {
    context.fill(columns_.data(), 0, columns_.size_bytes());
  }

  void set_pattern(const Plane<const float>& pattern) {
    const T scale = T{1} / (static_cast<T>(across_.size()) * static_cast<T>(down_.size()));
    transform_columns(pattern, pattern.height, pattern.height, scale, pattern_.data());
    for (int band = 0; band < bands_; ++band) across_.forward(band_of(pattern_.data(), band));
  }

  void multiply(const Plane<const float>& window, const Plane<float>& out) {
    const int upper = ceil_div(out.height, 2);
    transform_columns(window, upper + window.height - out.height, upper, 1, window_.data());
    for (int band = 0; band < bands_; ++band) {
      Complex<T>* HWY_RESTRICT rows = band_of(window_.data(), band);
      const Complex<T>* HWY_RESTRICT pattern = band_of(pattern_.data(), band);
      across_.forward(rows);
      for (int x = 0; x < across_.size(); ++x) {
        rows[x] = rows[x].times(pattern[x].re, -pattern[x].im);
      }
      across_.inverse(rows);
    }
    Complex<T>* columns = columns_.data();
    for (int x = 0; x < out.width; x += kN) {
      for (int band = 0; band < bands_; ++band) {
        transpose(band_of(window_.data(), band) + x, columns + band * kN);
      }
      down_.inverse(columns);
      for (int y = 0; y < upper; ++y) {
        store_floats(__builtin_convertvector(columns[y].re, Narrow), &out.at(x, y));
        store_floats(__builtin_convertvector(columns[y].im, Narrow), &out.at(x, upper + y));
      }
    }
  }

 private:
  static constexpr int kN = kLanes<T>;
  using Vector = decltype(Complex<T>::re);
  using Narrow = FloatsOf<kN>;

  Complex<T>* band_of(Complex<T>* spectrum, int band) const {
    return spectrum + std::ptrdiff_t{band} * band_stride_;
  }

  static void transpose(const Complex<T>* HWY_RESTRICT from, Complex<T>* HWY_RESTRICT to) {
    const hn::ScalableTag<T> d;
    for (const auto part : {&Complex<T>::re, &Complex<T>::im}) {
      hn::Vec<decltype(d)> square[kN];
      TIEPOINT_UNROLL
      for (int i = 0; i < kN; ++i) square[i].raw = from[i].*part;
      transpose_square(d, square);
      TIEPOINT_UNROLL
      for (int i = 0; i < kN; ++i) to[i].*part = square[i].raw;
    }
  }

  // The real parts are the first `rows` rows, and the imaginary parts start at row `lower`.
  void transform_columns(const Plane<const float>& image, int rows, int lower, T scale,
                         Complex<T>* spectrum) {
    Complex<T>* columns = columns_.data();
    const auto load = [&](int x, int y) {
      return __builtin_convertvector(load_floats<Narrow>(&image.at(x, y)), Vector) * scale;
    };
    const int both = std::min(rows, image.height - lower);
    int x = 0;
    for (; x < image.width; x += kN) {
      for (int y = 0; y < both; ++y) columns[y] = {load(x, y), load(x, lower + y)};
      for (int y = both; y < rows; ++y) columns[y] = {load(x, y), Vector{}};
      std::fill(columns + rows, columns + columns_.size(), Complex<T>{});
      down_.forward(columns);
      for (int band = 0; band < bands_; ++band) {
        transpose(columns + band * kN, band_of(spectrum, band) + x);
      }
    }
    for (int band = 0; band < bands_; ++band) {
      std::fill(band_of(spectrum, band) + x, band_of(spectrum, band + 1), Complex<T>{});
    }
  }

  Fft<T> across_;
  Fft<T> down_;
  int bands_;  // Groups of one vector of rows.
  int band_stride_;
  Buffer<Complex<T>> columns_;
  Buffer<Complex<T>> pattern_;
  Buffer<Complex<T>> window_;
};

}  // namespace tiepoint::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
