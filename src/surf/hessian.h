// The Hessian by box filters.
//
// Layer l of octave o has filters of the side (9 + 6 l) 2^o, applied at every 2^o-th pixel. Each is
// a product of two patterns, one along x and one along y. In ninths of the side they are
//
//   band    0  0  1  1  1  1  1  0  0        Dxx = second(x) band(y)
//   second  1  1  1 -2 -2 -2  1  1  1        Dyy = band(x) second(y)
//   first   0 -1 -1 -1  0  1  1  1  0        Dxy = first(x) first(y)
//
// With each divided by the area of one of its boxes, the response is Dxx Dyy - (0.9 Dxy)^2.
#pragma once

#include "surf/integral.h"

namespace tiepoint::surf_detail {

inline constexpr int kMaxOctaves = 8;
inline constexpr int kMaxLayers = 6;

// A filter's side, in samples of its octave.
TIEPOINT_HD constexpr int samples_across(int layer) { return 9 + 6 * layer; }
TIEPOINT_HD constexpr float scale_of(float side) { return side * (1.2F / 9); }

struct Hessian {
  float xx;
  float yy;
  float xy;  // Times 0.9.

  [[nodiscard]] TIEPOINT_HD float response() const { return std::fma(xx, yy, -(xy * xy)); }
};

class Filter {
 public:
  Filter() = default;
  TIEPOINT_HD constexpr Filter(int octave, int layer)
      : octave_(octave),
        half_(samples_across(layer) / 2),
        side_(samples_across(layer) << octave),
        third_(side_ / 3),
        band_start_(ninths(2)),
        first_start_(ninths(1)),
        first_end_(ninths(4)),
        second_weight_(kGreyPerLevel / second_area()),
        first_weight_(0.9F * kGreyPerLevel / square(static_cast<float>(third_))) {}

  [[nodiscard]] TIEPOINT_HD constexpr int side() const { return side_; }
  // Along either axis, the first pixel under the filter of a sample.
  [[nodiscard]] TIEPOINT_HD int start_of(int sample) const { return (sample - half_) << octave_; }
  // The samples whose filters lie within so many pixels.
  [[nodiscard]] TIEPOINT_HD int first_sample() const { return half_; }
  [[nodiscard]] TIEPOINT_HD int last_sample(int pixels) const {
    return (pixels >> octave_) - half_ - 1;
  }
  [[nodiscard]] TIEPOINT_HD bool fits_narrow(const Integral& integral) const {
    return integral.narrow_holds(2 * second_area());
  }

  // The patterns, from sum(i): the sum of everything before the filter's i-th pixel.
  template <class Sum>
  [[nodiscard]] TIEPOINT_HD auto band(const Sum& sum) const {
    return sum(side_ - band_start_) - sum(band_start_);
  }
  template <class Sum>
  [[nodiscard]] TIEPOINT_HD auto second(const Sum& sum) const {
    return sum(side_) - sum(0) + 3 * (sum(third_) - sum(2 * third_));
  }
  template <class Sum>
  [[nodiscard]] TIEPOINT_HD auto first(const Sum& sum) const {
    return sum(side_ - first_start_) - sum(side_ - first_end_) - sum(first_end_) +
           sum(first_start_);
  }

  // From the three patterns along y, each as a function of the column.
  template <class Band, class Second, class First>
  [[nodiscard]] TIEPOINT_HD Hessian of_columns(const Band& bands, const Second& seconds,
                                               const First& firsts) const {
    return {signed_value(second(bands)) * second_weight_,
            signed_value(band(seconds)) * second_weight_,
            signed_value(first(firsts)) * first_weight_};
  }

  // From entry(x, y): the integral image, counted from the filter's first pixel.
  template <class Entry>
  [[nodiscard]] TIEPOINT_HD Hessian of_entries(const Entry& entry) const {
    return of_columns([&](int x) { return band([&](int y) { return entry(x, y); }); },
                      [&](int x) { return second([&](int y) { return entry(x, y); }); },
                      [&](int x) { return first([&](int y) { return entry(x, y); }); });
  }

  template <class Word>
  [[nodiscard]] TIEPOINT_HD Hessian at(const Integral& integral, int column, int row) const {
    const int corner = integral.index_of(start_of(column), start_of(row));
    return of_entries(
        [&](int x, int y) { return integral.at<Word>(corner + integral.index_of(x, y)); });
  }

 private:
  static constexpr float kGreyPerLevel = 255 / kLevels;

  [[nodiscard]] TIEPOINT_HD constexpr int ninths(int count) const {
    return (count * side_ + 4) / 9;
  }
  [[nodiscard]] TIEPOINT_HD constexpr float second_area() const {
    return static_cast<float>(third_ * (side_ - 2 * band_start_));
  }

  int octave_ = 0;
  int half_ = 0;
  int side_ = 0;
  int third_ = 0;
  int band_start_ = 0;
  int first_start_ = 0;
  int first_end_ = 0;
  float second_weight_ = 0;
  float first_weight_ = 0;
};

}  // namespace tiepoint::surf_detail
