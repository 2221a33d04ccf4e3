#include "tiepoint/surf.h"

#include "features/plan.h"

namespace tiepoint {

DescriptorKind descriptor_kind(const SurfOptions& options) {
  if (!options.descriptors) return {.laplacian = true};
  return {.length = (options.extended ? 2 : 1) * kSurfDescriptorLength,
          .type = SampleType::float32,
          .laplacian = true};
}

Device device_for_image(const ImageView& image, const SurfOptions& options) {
  return device_for_pixels(image, options.device, 30e-9);
}

Surf::Surf(int width, int height, const SurfOptions& options)
    : FeaturePlan(width, height, options) {}

Features surf(const ImageView& image, const SurfOptions& options) {
  return features_of<Surf>(image, std::nullopt, options);
}

Features surf(const ImageView& image, std::span<const Keypoint> keypoints,
              const SurfOptions& options) {
  return features_of<Surf>(image, keypoints, options);
}

}  // namespace tiepoint
