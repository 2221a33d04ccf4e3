#include "tiepoint/features.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/fail.h"

namespace tiepoint {
namespace {

constexpr std::array<std::string_view, 2> kDetectorNames = {"sift", "surf"};

}  // namespace

Detector parse_detector(std::string_view text) {
  return parse_choice<Detector>("detector", text, kDetectorNames);
}

std::string_view name(Detector detector) {
  return kDetectorNames.at(static_cast<std::size_t>(detector));
}

Features Features::copy_of(const FeaturesView& view) {
  return {{view.keypoints.begin(), view.keypoints.end()},
          view.descriptor_length,
          {view.bytes.begin(), view.bytes.end()},
          {view.floats.begin(), view.floats.end()},
          view.root};
}

SharedFeatures SharedFeatures::of(Features features) {
  const auto owner = std::make_shared<Features>(std::move(features));
  return {*owner, owner};
}

DescriptorKind descriptor_kind(const FeaturesView& features) {
  return {
      features.descriptor_length, features.floats.empty() ? SampleType::uint8 : SampleType::float32,
      features.root,
      std::ranges::any_of(features.keypoints, [](const Keypoint& k) { return k.laplacian != 0; })};
}

void check(const FeaturesView& features) {
  const std::size_t count = features.keypoints.size();
  const int length = features.descriptor_length;
  if (count > kMaxFeatures || length < 0 || length > kMaxDescriptorLength) {
    fail<InputError>("there are {} descriptors of length {}; the limits are {} and {}", count,
                     length, kMaxFeatures, kMaxDescriptorLength);
  }
  const std::size_t values = features.bytes.size() + features.floats.size();
  if (values != count * length || !(features.bytes.empty() || features.floats.empty())) {
    fail<InputError>("{} descriptors of length {} cannot be {} bytes and {} floats", count, length,
                     features.bytes.size(), features.floats.size());
  }
  for (std::size_t i = 0; i < count; ++i) {
    const auto& [x, y, scale, angle, response, laplacian] = features.keypoints[i];
    if (!std::isfinite(x + y + scale) || !(scale > 0) || std::isinf(angle)) {
      fail<InputError>(
          "keypoint {} has x {}, y {}, scale {} and angle {}; they must be finite and the scale "
          "above 0",
          i, x, y, scale, angle);
    }
    if (laplacian != 0 && std::abs(laplacian) != 1) {
      fail<InputError>("keypoint {} has the laplacian {}; it must be -1, 1 or 0 for unknown", i,
                       laplacian);
    }
  }
  const auto odd = std::ranges::find_if(features.floats, [](float v) { return !std::isfinite(v); });
  if (odd != features.floats.end()) {
    const std::ptrdiff_t at = odd - features.floats.begin();
    fail<InputError>("value {} of descriptor {} is {}; it must be a number", at % length,
                     at / length, *odd);
  }
}

void check(const FeatureOptions& options) {
  if (options.max_features && *options.max_features < 1) {
    fail<OptionError>("max-features is {}; it must be at least 1", *options.max_features);
  }
  if (const auto& range = options.range) {
    const float span = static_cast<float>(range->high) - static_cast<float>(range->low);
    if (!(span > 0 && std::isnormal(span))) {
      fail<OptionError>("range is {},{}; it must be two finite values, the lower one first",
                        range->low, range->high);
    }
  }
}

}  // namespace tiepoint
