// What the public calls of every detector are made of.
#pragma once

#include <optional>
#include <utility>

#include "features/download.h"
#include "features/extractor.h"
#include "image/convert.h"

namespace tiepoint {

class FeaturePlan::State {
 public:
  template <class Options>
  State(int width, int height, const Options& options)
      : context(Context::create(options.device)),
        loader(*context),
        extractor(make_extractor(*context, width, height, options)),
        downloader(*context, descriptor_kind(options)) {}

  FeaturesView results() { return downloader.download(extractor->features(), extractor->count()); }

  std::unique_ptr<Context> context;
  ImageLoader loader;
  std::unique_ptr<Extractor> extractor;
  FeatureDownloader downloader;
};

template <class Options>
FeaturePlan::FeaturePlan(int width, int height, const Options& options) {
  check(options);
  state_ = std::make_unique<State>(width, height, options);
}

// Settles an `automatic` device for one image, at this cost on a CPU core.
Device device_for_pixels(const ImageView& image, Device device, double seconds_per_pixel);

// Detects, or describes the keypoints if there are some, with a plan made for this image.
template <class Plan, class Options>
Features features_of(const ImageView& image, std::optional<std::span<const Keypoint>> keypoints,
                     Options options) {
  check(options);
  options.device = device_for_image(image, options);
  Plan plan(image.width, image.height, options);
  if (keypoints) {
    plan.describe(image, *keypoints);
  } else {
    plan.detect(image);
  }
  return std::move(plan).finish();
}

}  // namespace tiepoint
