#include "features/plan.h"

namespace tiepoint {

Device device_for_pixels(const ImageView& image, Device device, double seconds_per_pixel) {
  if (image.memory == Memory::cuda && device.kind == Device::Kind::automatic) {
    device.kind = Device::Kind::cuda;
  }
  return resolve(device, seconds_per_pixel * image.width * image.height);
}

FeaturePlan::FeaturePlan(FeaturePlan&&) noexcept = default;
FeaturePlan& FeaturePlan::operator=(FeaturePlan&&) noexcept = default;
FeaturePlan::~FeaturePlan() = default;

FeaturesView FeaturePlan::detect(const ImageView& image) {
  state_->extractor->detect(state_->loader.load(image));
  return state_->results();
}

FeaturesView FeaturePlan::describe(const ImageView& image, std::span<const Keypoint> keypoints) {
  state_->extractor->describe(state_->loader.load(image), keypoints);
  return state_->results();
}

SharedFeatures FeaturePlan::share() const { return state_->downloader.share(); }

Features FeaturePlan::finish() && {
  const std::unique_ptr<State> state = std::move(state_);
  state->extractor->retire();
  return Features::copy_of(state->downloader.latest());
}

void FeaturePlan::set_mask(const Image& mask) { state_->extractor->set_mask(mask); }

Device FeaturePlan::device() const { return state_->context->device(); }

}  // namespace tiepoint
