// SIFT keypoints and descriptors (Lowe, 2004).
#pragma once

#include <span>

#include "tiepoint/features.h"

namespace tiepoint {

// A descriptor is 4 x 4 cells of 8 orientations, in OpenCV's order and scale.
inline constexpr int kSiftDescriptorLength = 128;

struct SiftOptions : FeatureOptions {
  // Starts from twice the image's resolution, which finds about four times the keypoints.
  bool upscale = true;
  // The scales searched in each octave, from 2 to 6.
  int layers = 3;
  // The blur at the start of each octave, in its own pixels, from 1.2 to 3.2.
  double sigma = 1.6;
  // Keypoints whose response is below contrast / layers are dropped.
  double contrast = 0.04;
  // So are those on edges, whose principal curvatures differ by more than this factor.
  double edge = 10;
  // Gives RootSIFT descriptors (Arandjelovic and Zisserman, 2012) instead of plain ones.
  bool root = false;
};

// Throws OptionError for an option that is out of range whatever the image.
void check(const SiftOptions& options);
DescriptorKind descriptor_kind(const SiftOptions& options);
// The options' device, with `automatic` settled for a job of this image alone.
Device device_for_image(const ImageView& image, const SiftOptions& options);

class Sift : public FeaturePlan {
 public:
  Sift(int width, int height, const SiftOptions& options = {});
};

// The same for a single image.
Features sift(const ImageView& image, const SiftOptions& options = {});
Features sift(const ImageView& image, std::span<const Keypoint> keypoints,
              const SiftOptions& options = {});

}  // namespace tiepoint
