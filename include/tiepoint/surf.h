// SURF keypoints and descriptors (Bay, Ess, Tuytelaars and Van Gool, 2008).
#pragma once

#include <span>

#include "tiepoint/features.h"

namespace tiepoint {

// A descriptor is 4 x 4 cells of four sums, or eight if extended: floats of unit length, in
// OpenCV's order. As in OpenCV, upright keypoints point up, which is the angle 3 pi / 2.
inline constexpr int kSurfDescriptorLength = 64;

struct SurfOptions : FeatureOptions {
  // Keypoints have a response above this. It is the determinant of the Hessian, for an image whose
  // range is 0 to 255.
  double hessian_threshold = 100;
  // From 1 to 8. Each has filters twice as large as the one before.
  int octaves = 4;
  // The sizes of filter searched in each octave, from 1 to 6.
  int layers = 3;
  // Gives descriptors of 128 values.
  bool extended = false;
};

// Throws OptionError for an option that is out of range whatever the image, and in a build without
// SURF.
void check(const SurfOptions& options);
DescriptorKind descriptor_kind(const SurfOptions& options);
// The options' device, with `automatic` settled for a job of this image alone.
Device device_for_image(const ImageView& image, const SurfOptions& options);

class Surf : public FeaturePlan {
 public:
  Surf(int width, int height, const SurfOptions& options = {});
};

// The same for a single image.
Features surf(const ImageView& image, const SurfOptions& options = {});
Features surf(const ImageView& image, std::span<const Keypoint> keypoints,
              const SurfOptions& options = {});

}  // namespace tiepoint
