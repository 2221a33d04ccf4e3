#include "sift/scale_space.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace tiepoint::sift_detail {
namespace {

// A level with this much blur, in its own pixels, holds nothing that half as many cannot.
constexpr double kCoarseSigma = 3.1;
// No smaller octave is searched.
constexpr int kSmallestSide = 16;

// The variance of the blur of a plane of the pyramid, in its own pixels. The image is taken to have
// none: Lowe allows for half a pixel, but his linear upscaling adds almost that much uncounted.
double pyramid_variance(int plane) { return (1 - std::exp2(-2 * plane)) / 2; }

// One half of a Gaussian whose whole adds up to 1, at the distances first, first + 1 and so on.
void sample_gaussian(double variance, double first, std::span<float> half) {
  double sum = 0;
  for (double distance = first; float& weight : half) {
    weight = static_cast<float>(std::exp(-square(distance) / (2 * variance)));
    sum += distance++ > 0 ? 2 * weight : weight;
  }
  for (float& weight : half) weight = static_cast<float>(weight / sum);
}

// Cut where its frequency response stays within 0.001 of the Gaussian's. Levels that are
// `far_apart` can bear three times that, and a tap beyond the usual would cost a GPU another round
// of rows.
Filter gaussian_filter(double variance, bool far_apart) {
  Filter filter{};
  filter.radius = static_cast<int>(std::ceil(3.6 * std::sqrt(variance) - 0.5));
  if (far_apart && filter.radius == kUsualRadius + 1) filter.radius = kUsualRadius;
  sample_gaussian(variance, 0, std::span(filter.on).first(filter.radius + 1));
  sample_gaussian(variance, 0.5, std::span(filter.between).first(filter.radius));
  return filter;
}

// The filters of octave `number`, whose fine plane is that of the pyramid with the same number.
void design_filters(Octave& octave, int number, const SiftOptions& options) {
  for (int level = 0; level < options.layers + 3; ++level) {
    const double sigma = options.sigma * std::exp2(static_cast<double>(level) / options.layers);
    const bool fine = number >= 0 && sigma < kCoarseSigma;
    const double variance = fine ? square(sigma) - pyramid_variance(number)
                                 : square(sigma / 2) - pyramid_variance(number + 1);
    octave.filters[level] = gaussian_filter(variance, options.layers <= 3);
    (fine ? octave.fine : octave.coarse).reach = octave.filters[level].radius;
    if (fine) octave.first_coarse = level + 1;
  }
}

}  // namespace

ScaleSpace::ScaleSpace(const Context& context, int width, int height, const SiftOptions& options) {
  pyramid_.push_back(add_plane(context, width, height));
  int number = options.upscale ? -1 : 0;
  do {
    Octave& octave = octaves_.emplace_back();
    if (number < 0) {
      octave.width = 2 * width - 1;
      octave.height = 2 * height - 1;
    } else {
      octave.fine.plane = pyramid_.back();
      octave.width = octave.fine.plane.width;
      octave.height = octave.fine.plane.height;
      pyramid_.push_back(add_plane(context, (octave.width + 1) / 2, (octave.height + 1) / 2));
    }
    octave.coarse.plane = pyramid_.back();
    for (Plane<float>& kept : octave.kept) {
      kept = add_plane(context, pyramid_.back().width, pyramid_.back().height);
    }
    design_filters(octave, number++, options);
  } while (std::min(pyramid_.back().width, pyramid_.back().height) >= kSmallestSide);

  scratch_ = options.upscale ? octaves_.front().kept[0] : add_plane(context, width, height);
  device_octaves_ = upload(context, octaves_);
  view_ = {device_octaves_.data(), static_cast<int>(octaves_.size()), options.layers,
           static_cast<float>(options.sigma), options.upscale ? 0.5F : 1.0F};
}

Plane<float> ScaleSpace::add_plane(const Context& context, int width, int height) {
  // Interpolation on the last row or column reads the next, with the weight 0.
  return planes_.emplace_back(context, width, height, 1).plane();
}

Tiling ScaleSpace::tiling(int tile_width, int tile_height) const {
  Tiling tiling{.width = tile_width, .height = tile_height};
  const auto make_room = [&](int zoom, int reach) {
    const int rows = tile_height / zoom + 2 * reach;
    tiling.source_rows = std::max(tiling.source_rows, rows);
    tiling.source_values =
        std::max(tiling.source_values, rows * (tile_width / zoom + 2 * reach + 1));
  };
  for (int index = view_.octave_count - 1; index >= 0; --index) {
    const Octave& octave = octaves_[index];
    tiling.first_tile[index] = tiling.count;
    tiling.columns[index] = ceil_div(octave.width, tile_width - 2);
    tiling.count += tiling.columns[index] * ceil_div(octave.height, tile_height - 2);
    if (octave.first_coarse > 0) make_room(1, octave.fine.reach);
    make_room(2, octave.coarse.reach);
  }
  return tiling;
}

}  // namespace tiepoint::sift_detail
