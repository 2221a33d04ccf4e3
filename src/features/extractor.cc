#include "features/extractor.h"

#include <algorithm>

#include "core/fail.h"

namespace tiepoint {
namespace {

// On the host, room that is never touched costs nothing. On a GPU, a second search costs little.
int first_capacity(const Context& context, int width, int height, int pixels_per_keypoint) {
  check(ImageView::packed(&context, SampleType::uint8, width, height));  // Only for its size.
  return std::clamp(width * height / pixels_per_keypoint, 1 << 10,
                    context.is_cuda() ? 1 << 20 : 1 << 23);
}

}  // namespace

Extractor::Extractor(const Context& context, int width, int height, const FeatureOptions& options,
                     const Traits& traits)
    : context_(&context),
      capacity_(first_capacity(context, width, height, traits.pixels_per_keypoint)),
      fixed_angle_(options.upright ? std::optional(traits.upright_angle) : std::nullopt),
      scaler_(context, width, height, options),
      selection_(context, capacity_, options, traits.descriptor_bytes) {}

void Extractor::detect(const ImageView& image) {
  do {
    scaler_.read(image, grey());
    detection_.run(*context_, [this] { find_and_describe(); });
    context_->synchronize();
  } while (grow_if_overflowed());
}

void Extractor::describe(const ImageView& image, std::span<const Keypoint> keypoints) {
  detection_.reset();
  scaler_.read(image, grey());
  describe_given(selection_.keep_all(keypoints, fixed_angle_));
  context_->synchronize();
}

void Extractor::set_mask(const Image& mask) {
  detection_.reset();
  scaler_.set_mask(mask);
}

bool Extractor::grow_if_overflowed() {
  const int needed = std::max(most_offered(), selection_.offered());
  if (needed <= capacity_) return false;
  if (needed > kMaxFeatures) {
    fail<InputError>("the image has over {} keypoints; raise the detector's threshold",
                     kMaxFeatures);
  }
  capacity_ = needed + needed / 8;
  selection_.reserve(capacity_);
  grow_lists();
  detection_.reset();
  return true;
}

}  // namespace tiepoint
