// Fitting a transform to pairs of points, many of which may be wrong.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tiepoint/device.h"
#include "tiepoint/geometry.h"
#include "tiepoint/status.h"
#include "tiepoint/transform.h"

namespace tiepoint {

// What lies at `from` in the first image is thought to lie at `to` in the second.
struct PointPair {
  Point from;
  Point to;
};

inline constexpr int kMaxPairs = 1 << 24;
inline constexpr int kMaxIterations = 1 << 20;

struct FitOptions {
  Model model = Model::rigid;
  // A pair is an inlier if the transform takes `from` to within this many pixels of `to`.
  double threshold = 3;
  // The most samples to try. The search stops sooner once a better model is unlikely.
  int max_iterations = 20000;
  // One seed gives one result, whatever the number of threads.
  std::uint64_t seed = 0;
  Device device;
};

// Throws OptionError for an option that is out of range.
void check(const FitOptions& options);

struct Fit {
  // Takes `from` to `to`. NaN unless the status is `ok`.
  Transform transform;
  // 0 or 1 for each pair.
  std::vector<std::uint8_t> inlier;
  int inliers = 0;
  // The root mean square distance of the inliers from where the transform puts them, in pixels.
  double rms = 0;
  // `weak` if the pairs are too few or too nearly collinear to fix the model, or if no more of them
  // agree than would by chance.
  Status status = Status::weak;
};

// Locally optimised RANSAC. Pairs with a coordinate that is not finite are outliers.
Fit fit(std::span<const PointPair> pairs, const FitOptions& options = {});

}  // namespace tiepoint
