// A keypoint's orientation.
//
// Haar wavelets of the side 4 s give a gradient at each point of a grid of pitch s, the scale,
// within 6 s of the keypoint. These are weighted by a Gaussian of 2.5 s and summed over sectors of
// 60 degrees, 5 degrees apart. The longest sum gives the angle.
#pragma once

#include <bit>
#include <cmath>
#include <numbers>

#include "features/direction.h"
#include "surf/integral.h"
#include "surf/means.h"
#include "tiepoint/features.h"

namespace tiepoint::surf_detail {

inline constexpr int kDiscRadius = 6;
// 113 points, and more without weight to fill whole vectors.
inline constexpr int kDiscPoints = 128;
inline constexpr int kBins = 72;
inline constexpr int kSectorBins = 12;
// A given keypoint of a larger scale sees the same as one of this.
inline constexpr float kLargestScale = 1 << 18;

struct Disc {
  float x[kDiscPoints];
  float y[kDiscPoints];
  float weight[kDiscPoints];
};

inline Disc make_disc() {
  Disc disc{};
  int point = 0;
  for (int y = -kDiscRadius; y <= kDiscRadius; ++y) {
    for (int x = -kDiscRadius; x <= kDiscRadius; ++x) {
      if (x * x + y * y > square(kDiscRadius)) continue;
      disc.x[point] = static_cast<float>(x);
      disc.y[point] = static_cast<float>(y);
      disc.weight[point++] = std::exp(static_cast<float>(x * x + y * y) / (-2 * square(2.5F)));
    }
  }
  return disc;
}

struct OrientationScratch {
  int corner[kDiscPoints];  // Of each wavelet in the integral image; negative if it is not used.
  float dx[kDiscPoints];
  float dy[kDiscPoints];
  int bin[kDiscPoints];
  // Integers, so that the order of adding does not matter. The first bins repeat after the last.
  int sum_x[kBins + kSectorBins];
  int sum_y[kBins + kSectorBins];
};

// A team is as in core/team.h, with two more members: max(count, value), the largest value(index),
// and add(place, amount), which any number of members may call for one place at once.
template <class Team>
class Orientation {
 public:
  TIEPOINT_HD Orientation(const Team& team, const Integral& integral, const Means& means,
                          const Disc& disc, OrientationScratch& scratch)
      : team_(team), integral_(integral), means_(means), disc_(disc), scratch_(scratch) {}

  // 0 if there is no gradient.
  [[nodiscard]] TIEPOINT_HD float angle_of(const Keypoint& keypoint) const {
    const float scale = quick::min(keypoint.scale, kLargestScale);
    const int half = std::max(static_cast<int>(std::rint(2 * scale)), 1);
    if (2 * half > std::min(integral_.image_width(), integral_.image_height())) return 0;
    place_wavelets(keypoint, scale, 2 * half);
    if (integral_.survey->has_gaps != 0) drop_wavelets_over_gaps(2 * half);
    if (integral_.narrow_holds(2 * square(static_cast<float>(half)))) {
      measure<Narrow>(half);
    } else {
      measure<Wide>(half);
    }
    fill_bins();
    return angle_of_best_sector();
  }

 private:
  TIEPOINT_HD void place_wavelets(const Keypoint& keypoint, float scale, int side) const {
    const float reach = static_cast<float>(side - 1) / 2;
    const float x = keypoint.x - reach, y = keypoint.y - reach;
    const auto last_x = static_cast<float>(integral_.image_width() - side);
    const auto last_y = static_cast<float>(integral_.image_height() - side);
    const int stride = integral_.low.stride;
    team_.each(kDiscPoints, [&](int i) {
      const float left = std::rint(x + disc_.x[i] * scale), top = std::rint(y + disc_.y[i] * scale);
      const bool inside =
          quick::min(quick::min(left, last_x - left), quick::min(top, last_y - top)) >= 0;
      scratch_.corner[i] =
          static_cast<int>(inside ? top : 0) * stride + static_cast<int>(inside ? left : -1);
    });
  }

  TIEPOINT_HD void drop_wavelets_over_gaps(int side) const {
    const int stride = integral_.low.stride;
    team_.each(kDiscPoints, [&](int i) {
      int& corner = scratch_.corner[i];
      if (corner >= 0 && means_.has_gap(corner % stride, corner / stride, side)) corner = -1;
    });
  }

  template <class Word>
  TIEPOINT_HD void measure(int half) const {
    const Integral integral = integral_;
    team_.each(kDiscPoints, [&](int i) {
      const int corner = scratch_.corner[i];
      const auto at = [&](int x, int y) {
        return integral.at<Word>(std::max(corner, 0) + integral.index_of(x * half, y * half));
      };
      const Word falling = at(2, 2) - at(0, 0), rising = at(2, 0) - at(0, 2);
      const float weight = corner < 0 ? 0 : disc_.weight[i];
      scratch_.dx[i] = weight * signed_value(falling - rising - 2 * (at(1, 2) - at(1, 0)));
      scratch_.dy[i] = weight * signed_value(falling + rising - 2 * (at(2, 1) - at(0, 1)));
    });
  }

  TIEPOINT_HD void fill_bins() const {
    OrientationScratch& s = scratch_;
    // The bits of floats that are not negative are in the order of their values.
    const auto longest = std::bit_cast<float>(team_.max(kDiscPoints, [&](int i) {
      return std::bit_cast<int>(std::abs(s.dx[i]) + std::abs(s.dy[i]));
    }));
    const float gain = longest > 0 ? 0x1p23F / longest : 0;
    team_.each(kBins, [&](int bin) { s.sum_x[bin] = s.sum_y[bin] = 0; });
    team_.each(kDiscPoints, [&](int i) {
      const float turns = turns_of(s.dx[i], s.dy[i]);
      s.bin[i] = static_cast<int>(turns < 1 ? turns * kBins : 0);
    });
    team_.each(kDiscPoints, [&](int i) {
      Team::add(s.sum_x[s.bin[i]], static_cast<int>(s.dx[i] * gain));
      Team::add(s.sum_y[s.bin[i]], static_cast<int>(s.dy[i] * gain));
    });
    team_.each(kSectorBins, [&](int bin) {
      s.sum_x[kBins + bin] = s.sum_x[bin];
      s.sum_y[kBins + bin] = s.sum_y[bin];
    });
  }

  static TIEPOINT_HD float sector_sum(const int* bins) {
    int sum = 0;
    TIEPOINT_UNROLL
    for (int i = 0; i < kSectorBins; ++i) sum += bins[i];
    return static_cast<float>(sum);
  }

  [[nodiscard]] TIEPOINT_HD float angle_of_best_sector() const {
    constexpr int kIndexBits = 127;
    constexpr float kTurn = 2 * std::numbers::pi_v<float>;
    const int best = kIndexBits & team_.max(kBins, [&](int first) {
      const float length =
          square(sector_sum(scratch_.sum_x + first)) + square(sector_sum(scratch_.sum_y + first));
      return (std::bit_cast<int>(length) & ~kIndexBits) | first;
    });
    const float angle =
        std::atan2(sector_sum(scratch_.sum_y + best), sector_sum(scratch_.sum_x + best));
    const float positive = angle < 0 ? angle + kTurn : angle;
    return positive < kTurn ? positive : 0;
  }

  Team team_;
  const Integral& integral_;
  const Means& means_;
  const Disc& disc_;
  OrientationScratch& scratch_;
};

}  // namespace tiepoint::surf_detail
