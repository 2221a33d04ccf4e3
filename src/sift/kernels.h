// The seam between SIFT and the devices.
#pragma once

#include <span>

#include "features/selection.h"
#include "sift/extremum.h"
#include "sift/patch.h"

namespace tiepoint::sift_detail {

// Computes every tile of every octave, stores the kept levels, and lists the extrema.
struct Search {
  ScaleSpaceView space;
  Tiling tiling;
  float threshold;  // The least magnitude of an extremum.
  List<Extremum> extrema;
  std::byte* scratch;  // SearchKernels::scratch_bytes for each of the context's threads.
};

// Adds a copy of each keypoint to `oriented` for every one of its orientations. Without that list,
// gives each keypoint whose angle is NaN its dominant one.
struct Orient {
  ScaleSpaceView space;
  PatchWeights weights;
  List<Keypoint> keypoints;
  List<Keypoint> oriented;
};

struct Describe {
  ScaleSpaceView space;
  PatchWeights weights;
  SelectedKeypoints keypoints;
  bool root;
  std::uint8_t* descriptors;
};

struct SearchKernels {
  int tile_width;
  int tile_height;
  std::size_t scratch_bytes;
  // Fills every plane but the first.
  void (*fill_pyramid)(const Context& context, std::span<const Plane<float>> pyramid);
  void (*search)(const Context& context, const Search& search);
  void (*refine)(const Context& context, const RefineExtremum& step);
};

struct PatchKernels {
  void (*orient)(const Context& context, const Orient& orient);
  void (*describe)(const Context& context, const Describe& describe);
};

void fill_pyramid_cuda(const Context& context, std::span<const Plane<float>> pyramid);

extern const SearchKernels kSearchCpu, kSearchCuda;
extern const PatchKernels kPatchCpu, kPatchCuda;

}  // namespace tiepoint::sift_detail
