#include "tiepoint/sift.h"

#include "features/plan.h"

namespace tiepoint {

DescriptorKind descriptor_kind(const SiftOptions& options) {
  if (!options.descriptors) return {};
  return {kSiftDescriptorLength, SampleType::uint8, options.root};
}

Device device_for_image(const ImageView& image, const SiftOptions& options) {
  return device_for_pixels(image, options.device, options.upscale ? 50e-9 : 15e-9);
}

Sift::Sift(int width, int height, const SiftOptions& options)
    : FeaturePlan(width, height, options) {}

Features sift(const ImageView& image, const SiftOptions& options) {
  return features_of<Sift>(image, std::nullopt, options);
}

Features sift(const ImageView& image, std::span<const Keypoint> keypoints,
              const SiftOptions& options) {
  return features_of<Sift>(image, keypoints, options);
}

}  // namespace tiepoint
