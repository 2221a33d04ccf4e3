#include "tiepoint/sift.h"

#include "features/download.h"
#include "image/convert.h"
#include "sift/extractor.h"

namespace tiepoint {
namespace {

// Settles an `automatic` device for a job of one image.
SiftOptions for_one_image(const ImageView& image, SiftOptions options) {
  check(options);
  if (image.memory == Memory::cuda && options.device.kind == Device::Kind::automatic) {
    options.device.kind = Device::Kind::cuda;
  }
  const double seconds_per_pixel = options.upscale ? 50e-9 : 15e-9;
  options.device = resolve(options.device, seconds_per_pixel * image.width * image.height);
  return options;
}

}  // namespace

class Sift::State {
 public:
  State(int width, int height, const SiftOptions& options)
      : context(Context::create(options.device)),
        loader(*context),
        extractor(*context, width, height, options),
        downloader(*context, options.descriptors ? kSiftDescriptorLength : 0,
                   options.root && options.descriptors) {}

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

void Sift::set_mask(const Image& mask) { state_->extractor.set_mask(mask); }

Device Sift::device() const { return state_->context->device(); }

Features sift(const ImageView& image, const SiftOptions& options) {
  Sift plan(image.width, image.height, for_one_image(image, options));
  return Features::copy_of(plan.detect(image));
}

Features sift(const ImageView& image, std::span<const Keypoint> keypoints,
              const SiftOptions& options) {
  Sift plan(image.width, image.height, for_one_image(image, options));
  return Features::copy_of(plan.describe(image, keypoints));
}

}  // namespace tiepoint
