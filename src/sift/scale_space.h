// The Gaussian scale space.
//
// Octave o samples the image every 2^o pixels, from o = -1 with upscaling. Its level k, for k from
// 0 to layers + 2, is blurred by sigma 2^(k / layers) of its own pixels. Sample (0, 0) of every
// octave is the image's pixel (0, 0), so no level is shifted.
//
// Levels are not blurred one from another, and none is stored whole. Each is one separable filter
// away from a lightly blurred pyramid of the image, so any tile of any octave can be computed
// alone, in cache or shared memory. A level that is blurred enough, and every level of octave -1,
// comes from the pyramid's plane of half its resolution: that filter interpolates as it blurs, with
// half the taps on half the rows.
//
// What is kept, to describe keypoints from, is every second row and column of two levels of each
// octave: the first, and the one nearest to its middle.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/buffer.h"
#include "tiepoint/sift.h"

namespace tiepoint::sift_detail {

inline constexpr int kMinLayers = 2;
inline constexpr int kMaxLayers = 6;
inline constexpr double kMinSigma = 1.2;
inline constexpr double kMaxSigma = 3.2;
inline constexpr int kMaxOctaves = 16;
inline constexpr int kMaxRadius = 23;
inline constexpr int kUsualRadius = 8;  // The largest with the default options.

// A symmetric filter. An output that lies on an input has the weight on[d] at distance d, up to the
// radius. One that lies between two has between[d] at distance d + 1/2, below the radius.
struct alignas(16) Filter {
  float on[kMaxRadius + 1];
  float between[kMaxRadius];
  int radius;
};

// The plane of the pyramid that some of an octave's levels come from.
struct Source {
  Plane<const float> plane;
  int reach = 0;  // The largest radius of their filters.
};

struct Octave {
  int width;
  int height;
  // The levels before `first_coarse` come from `fine`, which has the octave's own size.
  int first_coarse;
  Source fine;
  Source coarse;
  Plane<float> kept[2];
  Filter filters[kMaxLayers + 3];
};

// The scale space as kernels see it.
struct ScaleSpaceView {
  const Octave* octaves;
  int octave_count;
  int layers;
  float sigma;
  float first_spacing;  // Between the samples of the first octave, in the image's pixels.

  // The second of the levels that are kept.
  [[nodiscard]] TIEPOINT_HD int middle_level() const { return layers / 2; }
  [[nodiscard]] TIEPOINT_HD float spacing(int octave) const {
    return first_spacing * static_cast<float>(1 << octave);
  }
};

// Every octave cut into tiles, which overlap by two samples so that each sample is inside one with
// all its neighbours. Tiles are numbered from the last octave, whose tiles take longest.
struct Tiling {
  struct Tile {
    int octave;
    int left;
    int top;
  };

  int width;  // Even, like the height, so that every tile starts on a sample of the coarse plane.
  int height;
  int count;
  std::array<int, kMaxOctaves> first_tile;
  std::array<int, kMaxOctaves> columns;
  // The most rows that the filters of a tile read, and the most values, with odd rows.
  int source_rows;
  int source_values;

  [[nodiscard]] TIEPOINT_HD Tile tile(int index) const {
    int octave = 0;
    while (index < first_tile[octave]) ++octave;
    index -= first_tile[octave];
    return {octave, index % columns[octave] * (width - 2), index / columns[octave] * (height - 2)};
  }
};

// The filter between the planes of the pyramid, of variance 3/2, on at(-3) to at(3).
template <class At>
TIEPOINT_HD float binomial(const At& at) {
  return (at(-3) + at(3) + 6 * (at(-2) + at(2)) + 15 * (at(-1) + at(1)) + 20 * at(0)) / 64;
}

// Owns the planes and the filters.
class ScaleSpace {
 public:
  ScaleSpace() = default;
  ScaleSpace(const Context& context, int width, int height, const SiftOptions& options);

  [[nodiscard]] const ScaleSpaceView& view() const { return view_; }
  // The image, and then each plane at every second row and column of the one before.
  [[nodiscard]] const std::vector<Plane<float>>& pyramid() const { return pyramid_; }
  // A plane of the image's size that is free until the octaves are computed.
  [[nodiscard]] const Plane<float>& scratch() const { return scratch_; }
  [[nodiscard]] Tiling tiling(int tile_width, int tile_height) const;

 private:
  Plane<float> add_plane(const Context& context, int width, int height);

  std::vector<PlaneBuffer<float>> planes_;
  std::vector<Plane<float>> pyramid_;
  Plane<float> scratch_;
  std::vector<Octave> octaves_;
  Buffer<Octave> device_octaves_;
  ScaleSpaceView view_{};
};

}  // namespace tiepoint::sift_detail
