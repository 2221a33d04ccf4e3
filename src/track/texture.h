// A survey of the texture of a subset of the reference.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "track/gradient.h"
#include "track/state.h"

namespace tiepoint::tracking {

// The code here, in model.h and in icgn.h is run by a set of lanes together: a CPU's vector or a
// GPU's warp. `Lanes` has
//   Floats                     a value for each lane; a plain float for the thread of a warp
//   for_pixels(side, visit)    calls visit(pixels) until the lanes have covered a subset
//   sum(floats)                the total over the lanes
//   is_first()                 true for the one thread that writes results
// and `pixels`, of which each lane has one or none, has
//   x, y                       offsets from the subset's centre
//   load(centre)               values from a plane with the reference's stride
//   gradient(centre)           x and y, and keep(floats), which zeroes the unusable pixels' lanes
//   interpolate(origin, stride, x, y)   as spline_at

// Means over the usable pixels of a subset.
struct Texture {
  float pixels;
  float mean, rest, variance;
  float fourth_moment;
  float noise;       // The variance of white noise, as the finest detail shows it.
  float sharp;       // The square of one component of the sharp gradient.
  float xx, xy, yy;  // The products of the smooth gradient's components.
  float shared;      // The product of one component of each.

  // The eigenvalues of the smooth gradient's covariance.
  [[nodiscard]] TIEPOINT_LANES float strongest() const {
    return (xx + yy) / 2 + std::hypot((xx - yy) / 2, xy);
  }
  [[nodiscard]] TIEPOINT_LANES float weakest() const {
    return std::max(xx + yy - strongest(), 0.0F);
  }

  [[nodiscard]] TIEPOINT_LANES float roundness() const {
    return 2 * std::sqrt(strongest()) * std::sqrt(weakest()) / (xx + yy);
  }

  // A few hot pixels can outweigh all the texture, and they stay put while it moves.
  [[nodiscard]] TIEPOINT_LANES bool has_spikes() const {
    const float kurtosis = fourth_moment / variance / variance;
    return noise_share() > 0.25F && kurtosis > 0.08F * pixels + 15 && kurtosis < kInfinity;
  }

  // Stripes and straight edges match as well anywhere along themselves.
  [[nodiscard]] TIEPOINT_LANES bool is_striped() const {
    return weakest() < 0.3F * strongest() &&
           weakest() - 1.5F * kSmoothNoise * noise < 0.005F * strongest();
  }

  // Noise is heavy once it makes an eighth of the sharp gradient. Fine texture looks like noise, so
  // a frame has to confirm it by matching no better than this.
  [[nodiscard]] TIEPOINT_LANES float noisy_beyond() const {
    const float heavy = sharp / (8 * kSharpNoise);
    return noise > heavy ? heavy / variance : kInfinity;
  }
  [[nodiscard]] TIEPOINT_LANES float noise_share() const {
    return std::min(noise / variance, 1.0F);
  }

  // The square of one component of the true gradient of what is not noise. Each smoothing takes
  // about the same share of it.
  [[nodiscard]] TIEPOINT_LANES float signal_slope() const {
    const float smooth = (xx + yy) / 2;
    const float once = shared - kSharedNoise * noise;
    return once * (once / std::max(smooth - kSmoothNoise * noise, 0.1F * smooth));
  }

  // The pixels over the sum of the squared autocorrelation. That sum is 1 for noise, and pi / C for
  // Gaussian speckle whose gradient has C times its variance.
  [[nodiscard]] TIEPOINT_LANES float independent_samples() const {
    const float signal = 1 - noise_share();
    const float area =
        std::numbers::pi_v<float> * signal * variance / (signal_slope() * roundness());
    return pixels / (1 + square(signal) * (area < pixels ? std::max(area - 1, 0.0F) : pixels));
  }
};

template <class Lanes>
TIEPOINT_ALL_LANES Texture survey(const Lanes& lanes, const ReferencePlanes& planes,
                                  const Site& site, int side) {
  using V = typename Lanes::Floats;
  const float* grey = &planes.grey.at(site.x, site.y);
  const std::uint32_t* sharps = &planes.sharp.at(site.x, site.y);
  const std::uint32_t* smooths = &planes.smooth.at(site.x, site.y);
  const int stride = planes.grey.stride;
  const float level = *grey;
  V n{}, f{}, ff{}, fff{}, ffff{}, detail{}, ss{}, xx{}, xy{}, yy{}, shared{};
  lanes.for_pixels(side, [&](const auto& pixels) TIEPOINT_LANES_LAMBDA {
    const auto sharp = pixels.gradient(sharps);
    const auto smooth = pixels.gradient(smooths);
    const V value = sharp.keep(pixels.load(grey) - level);
    // The second difference along both axes, which only noise passes (Immerkaer, 1996).
    V bends[3];
    TIEPOINT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const float* row = grey + (i - 1) * stride;
      bends[i] = pixels.load(row - 1) + pixels.load(row + 1) - 2.0F * pixels.load(row);
    }
    const V finest = sharp.keep(bends[0] + bends[2] - 2.0F * bends[1]);
    n += sharp.keep(V{} + 1.0F);
    f += value;
    ff += value * value;
    fff += value * value * value;
    ffff += value * value * (value * value);
    detail += finest * finest;
    ss += sharp.x * sharp.x + sharp.y * sharp.y;
    xx += smooth.x * smooth.x;
    xy += smooth.x * smooth.y;
    yy += smooth.y * smooth.y;
    shared += sharp.x * smooth.x + sharp.y * smooth.y;
  });
  const float pixels = lanes.sum(n);
  const float mean = lanes.sum(f) / pixels;
  const float squares = lanes.sum(ff) / pixels;
  return {pixels,
          level + mean,
          level - (level + mean) + mean,
          squares - mean * mean,
          lanes.sum(ffff) / pixels -
              mean * (4 * lanes.sum(fff) / pixels - mean * (6 * squares - 3 * mean * mean)),
          lanes.sum(detail) / (36 * pixels),
          lanes.sum(ss) / (2 * pixels),
          lanes.sum(xx) / pixels,
          lanes.sum(xy) / pixels,
          lanes.sum(yy) / pixels,
          lanes.sum(shared) / (2 * pixels)};
}

}  // namespace tiepoint::tracking
