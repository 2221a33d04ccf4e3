#include "tiepoint/sift.h"

#include "features/download.h"
#include "image/convert.h"
#include "sift/extractor.h"

namespace tiepoint {
namespace {

Sift plan_for_image(const ImageView& image, SiftOptions options) {
  check(options);
  options.device = device_for_image(image, options);
  return {image.width, image.height, options};
}

}  // namespace

DescriptorKind descriptor_kind(const SiftOptions& options) {
  if (!options.descriptors) return {};
  return {kSiftDescriptorLength, SampleType::uint8, options.root};
}

Device device_for_image(const ImageView& image, const SiftOptions& options) {
  Device device = options.device;
  if (image.memory == Memory::cuda && device.kind == Device::Kind::automatic) {
    device.kind = Device::Kind::cuda;
  }
  const double seconds_per_pixel = options.upscale ? 50e-9 : 15e-9;
  return resolve(device, seconds_per_pixel * image.width * image.height);
}

class Sift::State {
 public:
  State(int width, int height, const SiftOptions& options)
      : context(Context::create(options.device)),
        loader(*context),
        extractor(*context, width, height, options),
        downloader(*context, descriptor_kind(options)) {}

  FeaturesView results() { return downloader.download(extractor.features(), extractor.count()); }

  std::unique_ptr<Context> context;
  ImageLoader loader;
  SiftExtractor extractor;
  FeatureDownloader downloader;
};

Sift::Sift(int width, int height, const SiftOptions& options) {
  check(options);
  state_ = std::make_unique<State>(width, height, options);
}

Sift::Sift(Sift&&) noexcept = default;
Sift& Sift::operator=(Sift&&) noexcept = default;
Sift::~Sift() = default;

FeaturesView Sift::detect(const ImageView& image) {
  const ImageView loaded = state_->loader.load(image);
  do {
    state_->extractor.detect(loaded);
    state_->context->synchronize();
  } while (state_->extractor.grow_if_overflowed());
  return state_->results();
}

FeaturesView Sift::describe(const ImageView& image, std::span<const Keypoint> keypoints) {
  state_->extractor.describe(state_->loader.load(image), keypoints);
  state_->context->synchronize();
  return state_->results();
}

SharedFeatures Sift::share() const { return state_->downloader.share(); }

Features Sift::finish() && {
  const std::unique_ptr<State> state = std::move(state_);
  state->extractor.retire();
  return Features::copy_of(state->downloader.latest());
}

void Sift::set_mask(const Image& mask) { state_->extractor.set_mask(mask); }

Device Sift::device() const { return state_->context->device(); }

Features sift(const ImageView& image, const SiftOptions& options) {
  Sift plan = plan_for_image(image, options);
  plan.detect(image);
  return std::move(plan).finish();
}

Features sift(const ImageView& image, std::span<const Keypoint> keypoints,
              const SiftOptions& options) {
  Sift plan = plan_for_image(image, options);
  plan.describe(image, keypoints);
  return std::move(plan).finish();
}

}  // namespace tiepoint
