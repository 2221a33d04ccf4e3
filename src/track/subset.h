// What the solver needs to know about a subset of the reference, computed once.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "track/field.h"
#include "track/gradient.h"

namespace tiepoint::tracking {

// The code in this file and in icgn.h is run by a set of lanes together: a CPU's vector or a GPU's
// warp. `Lanes` has
//   Floats                     a value for each lane; a plain float for the thread of a warp
//   for_pixels(side, visit)    calls visit(pixels) until the lanes have covered a subset
//   sum(floats)                the total over the lanes
//   is_first()                 true for the one thread that writes results
// and `pixels`, of which each lane has one or none, has
//   x, y                       offsets from the subset's centre
//   load(centre)               values from a plane with the reference's stride
//   gradient(centre)           x and y, and keep(floats), which zeroes the unusable pixels' lanes
//   interpolate(origin, stride, x, y)   as spline_at

// A shape function is a polynomial in x and y for each of u and v. Its terms are the first `Terms`
// of 1, x, y, x^2, x y, y^2: one for a shift, three for an affine map, six for a quadratic one.
template <int Terms, class V>
TIEPOINT_LANES void monomials(V x, V y, V (&m)[Terms]) {
  m[0] = V{} + 1.0F;
  if constexpr (Terms >= 3) m[1] = x, m[2] = y;
  if constexpr (Terms == 6) m[3] = x * x, m[4] = x * y, m[5] = y * y;
}

TIEPOINT_LANES constexpr int degree_of(int term) { return term == 0 ? 0 : term < 3 ? 1 : 2; }

// The place of element (i, j) of a symmetric matrix among those of its lower triangle.
TIEPOINT_LANES constexpr int packed(int i, int j) {
  return i < j ? j * (j + 1) / 2 + i : i * (i + 1) / 2 + j;
}

// With f the subset less its mean, a_k is the gradient's component for parameter k times that
// parameter's monomial. u's parameters come before v's.
template <int Terms>
struct SubsetModel {
  static constexpr int kParameters = 2 * Terms;

  // The inverse of H = sum a a^T, for a less its projections on 1 and on f: a change of brightness
  // or contrast says nothing about motion.
  float inverse[packed(kParameters, 0)];
  float mean_a[kParameters];
  float a_on_f[kParameters];  // sum a f / sum f^2
  float pixels;
  float mean;
  float rest;      // What rounding has left of the mean.
  float energy;    // sum f^2
  float slopes;    // sum |gradient|^2
  float response;  // sum gradient . true gradient, over `slopes`; the second includes noise.
};

// Inverts a symmetric matrix in place by sweeping. False if it is not positive definite.
template <int N>
TIEPOINT_LANES bool invert_symmetric(float (&a)[packed(N, 0)]) {
  bool definite = true;
  TIEPOINT_UNROLL
  for (int k = 0; k < N; ++k) {
    definite = definite && a[packed(k, k)] > 0;
    const float pivot = 1 / a[packed(k, k)];
    float column[N];
    TIEPOINT_UNROLL
    for (int i = 0; i < N; ++i) column[i] = a[packed(i, k)];
    TIEPOINT_UNROLL
    for (int i = 0; i < N; ++i) {
      TIEPOINT_UNROLL
      for (int j = 0; j <= i; ++j) a[packed(i, j)] -= column[i] * pivot * column[j];
    }
    TIEPOINT_UNROLL
    for (int i = 0; i < N; ++i) a[packed(i, k)] = i == k ? -pivot : column[i] * pivot;
  }
  for (float& element : a) element = -element;
  return definite;
}

// Means over the usable pixels of a subset.
struct Texture {
  float pixels;
  float mean, rest, variance;
  float noise;       // The variance of white noise, as the finest detail shows it.
  float sharp;       // The square of one component of the sharp gradient.
  float xx, xy, yy;  // The products of the smooth gradient's components.
  float shared;      // The product of one component of each.

  // The eigenvalues of the smooth gradient's covariance.
  [[nodiscard]] TIEPOINT_LANES float strongest() const {
    return (xx + yy) / 2 + std::sqrt(square((xx - yy) / 2) + xy * xy);
  }
  [[nodiscard]] TIEPOINT_LANES float weakest() const {
    return std::max(xx + yy - strongest(), 0.0F);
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

  // The pixels over the sum of the squared autocorrelation. That sum is 1 for noise, and pi / C for
  // Gaussian speckle whose gradient has C times its variance.
  [[nodiscard]] TIEPOINT_LANES float independent_samples() const {
    const float signal = 1 - noise_share();
    const float smooth = (xx + yy) / 2;
    const float slope = square(shared - kSharedNoise * noise) /
                        std::max(smooth - kSmoothNoise * noise, 0.1F * smooth);
    const float roundness = std::sqrt(strongest()) * std::sqrt(weakest()) / smooth;
    const float area = 3.1416F * signal * variance / (slope * roundness);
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
  V n{}, f{}, ff{}, detail{}, ss{}, xx{}, xy{}, yy{}, shared{};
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
    detail += finest * finest;
    ss += sharp.x * sharp.x + sharp.y * sharp.y;
    xx += smooth.x * smooth.x;
    xy += smooth.x * smooth.y;
    yy += smooth.y * smooth.y;
    shared += sharp.x * smooth.x + sharp.y * smooth.y;
  });
  const float pixels = lanes.sum(n);
  const float mean = lanes.sum(f) / pixels;
  return {pixels,
          level + mean,
          level - (level + mean) + mean,
          lanes.sum(ff) / pixels - mean * mean,
          lanes.sum(detail) / (36 * pixels),
          lanes.sum(ss) / (2 * pixels),
          lanes.sum(xx) / pixels,
          lanes.sum(xy) / pixels,
          lanes.sum(yy) / pixels,
          lanes.sum(shared) / (2 * pixels)};
}

// False if the subset cannot fix the parameters.
template <int Terms, class Lanes>
TIEPOINT_ALL_LANES bool fit_model(const Lanes& lanes, const ReferencePlanes& planes,
                                  const Site& site, int side, const Texture& texture,
                                  SubsetModel<Terms>& model) {
  using V = typename Lanes::Floats;
  constexpr int kPairs = packed(Terms, 0);
  const float* grey = &planes.grey.at(site.x, site.y);

  const std::uint32_t* gradients = &(site.smooth ? planes.smooth : planes.sharp).at(site.x, site.y);
  V products[3][kPairs] = {};
  V sum_a[2 * Terms] = {};
  V sum_af[2 * Terms] = {};
  lanes.for_pixels(side, [&](const auto& pixels) TIEPOINT_LANES_LAMBDA {
    const auto g = pixels.gradient(gradients);
    const V f = g.keep(pixels.load(grey) - texture.mean);
    V m[Terms];
    monomials(pixels.x, pixels.y, m);
    TIEPOINT_UNROLL
    for (int i = 0; i < Terms; ++i) {
      const V ax = g.x * m[i];
      const V ay = g.y * m[i];
      sum_a[i] += ax;
      sum_a[Terms + i] += ay;
      sum_af[i] += ax * f;
      sum_af[Terms + i] += ay * f;
      TIEPOINT_UNROLL
      for (int j = 0; j <= i; ++j) {
        products[0][packed(i, j)] += ax * (g.x * m[j]);
        products[1][packed(i, j)] += ax * (g.y * m[j]);
        products[2][packed(i, j)] += ay * (g.y * m[j]);
      }
    }
  });

  model.pixels = texture.pixels;
  model.mean = texture.mean;
  model.rest = texture.rest;
  model.energy = texture.pixels * texture.variance;
  float totals[3][kPairs];
  TIEPOINT_UNROLL
  for (int i = 0; i < kPairs; ++i) {
    TIEPOINT_UNROLL
    for (int block = 0; block < 3; ++block) totals[block][i] = lanes.sum(products[block][i]);
  }
  model.slopes = totals[0][0] + totals[2][0];
  model.response = site.smooth ? 2 * texture.pixels * texture.shared / model.slopes : 1;
  TIEPOINT_UNROLL
  for (int k = 0; k < 2 * Terms; ++k) {
    model.mean_a[k] = lanes.sum(sum_a[k]) / model.pixels;
    model.a_on_f[k] = lanes.sum(sum_af[k]) / model.energy;
    TIEPOINT_UNROLL
    for (int l = 0; l <= k; ++l) {
      // The slight damping keeps a subset with one round feature from turning at random.
      const float total = totals[k / Terms + l / Terms][packed(k % Terms, l % Terms)];
      model.inverse[packed(k, l)] = total * (k == l ? 1.0001F : 1) -
                                    model.mean_a[k] * model.mean_a[l] * model.pixels -
                                    model.a_on_f[k] * model.a_on_f[l] * model.energy;
    }
  }
  return invert_symmetric<2 * Terms>(model.inverse);
}

// Whether the subset holds invalid pixels; notes masked ones in the site.
TIEPOINT_LANES bool holds_invalid(const Plane<float>& grey, int half, Site& site) {
  bool invalid = false;
  for (int y = site.y - half; y <= site.y + half; ++y) {
    for (int x = site.x - half; x <= site.x + half; ++x) {
      const bool masked = std::bit_cast<std::uint32_t>(grey.at(x, y)) == kMaskedBits;
      site.masked = site.masked || masked;
      invalid = invalid || (std::isnan(grey.at(x, y)) && !masked);
    }
  }
  return invalid;
}

// A subset that overlaps the mask's edge needs this share of its pixels.
inline constexpr float kLeastUsableShare = 0.2F;

template <int Terms, class Lanes>
TIEPOINT_ALL_LANES Status assess(const Lanes& lanes, const Field& field,
                                 const ReferencePlanes& planes, Site& site,
                                 SubsetModel<Terms>& model) {
  const int half = field.subset / 2;
  if (!planes.grey.contains(site.x - half, site.y - half) ||
      !planes.grey.contains(site.x + half, site.y + half)) {
    return Status::edge;
  }
  if (std::isnan(planes.grey.at(site.x, site.y))) return Status::invalid;
  const Texture texture = survey(lanes, planes, site, field.subset);
  const auto whole = static_cast<float>(square(field.subset));
  if (texture.pixels < whole && holds_invalid(planes.grey, half, site)) return Status::invalid;
  if (texture.pixels < std::max(kLeastUsableShare * whole, 2.0F * Terms + 3))
    return Status::invalid;
  if (!(texture.variance > 0 && texture.strongest() > 0)) return Status::flat;
  if (texture.is_striped()) return Status::ambiguous;
  site.samples = texture.independent_samples();
  site.variance = texture.variance;
  site.noisy_beyond = texture.noisy_beyond();
  site.noise_share = texture.noise_share();
  return fit_model(lanes, planes, site, field.subset, texture, model) ? Status::ok : Status::flat;
}

// Gives a site that is new its standing and its model.
template <int Terms, class Lanes>
TIEPOINT_ALL_LANES void prepare_subset(const Lanes& lanes, const Field& field,
                                       const ReferencePlanes* references,
                                       SubsetModel<Terms>* models, int index) {
  Site site = field.sites[index];
  if (site.prepared) return;
  SubsetModel<Terms> model{};
  site.masked = false;
  site.standing = assess(lanes, field, references[site.reference], site, model);
  site.prepared = true;
  if (!lanes.is_first()) return;
  field.sites[index] = site;
  models[index] = model;
}

}  // namespace tiepoint::tracking
