// SIFT keypoints and descriptors (Lowe, 2004).
#pragma once

#include <memory>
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

// Finds the features of images of one size. Results are in host memory, and stay valid until the
// next call. One thread may use a plan at a time; separate plans are independent.
class Sift {
 public:
  Sift(int width, int height, const SiftOptions& options = {});
  Sift(Sift&&) noexcept;
  Sift& operator=(Sift&&) noexcept;
  ~Sift();

  // The image's features, strongest first. A blank or tiny image has none.
  FeaturesView detect(const ImageView& image);
  // The descriptors of these keypoints, all of them and in their order. One whose angle is NaN gets
  // its dominant orientation, and one that sees no valid pixels gets zeros.
  FeaturesView describe(const ImageView& image, std::span<const Keypoint> keypoints);
  // Keeps the latest results beyond the next call. On a GPU that takes no copy, unless several
  // earlier ones are still kept.
  [[nodiscard]] SharedFeatures share() const;
  // Ends the plan and gives its latest results. Its memory is freed before they are copied.
  Features finish() &&;
  // Replaces the mask of the options. An empty image lets every pixel count.
  void set_mask(const Image& mask);

  // The device in use; never `automatic`.
  [[nodiscard]] Device device() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

// The same for a single image.
Features sift(const ImageView& image, const SiftOptions& options = {});
Features sift(const ImageView& image, std::span<const Keypoint> keypoints,
              const SiftOptions& options = {});

}  // namespace tiepoint
