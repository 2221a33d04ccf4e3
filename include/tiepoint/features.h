// Keypoints and their descriptors, as every detector gives them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "tiepoint/device.h"
#include "tiepoint/image.h"

namespace tiepoint {

struct Keypoint {
  float x = 0;
  float y = 0;
  // The Gaussian sigma, in pixels.
  float scale = 0;
  // From +x towards +y, in radians from 0 up to 2 pi.
  float angle = 0;
  // The detector's measure of strength, for an image whose range is 0 to 1.
  float response = 0;

  bool operator==(const Keypoint&) const = default;
};

// More keypoints and longer descriptors are refused.
inline constexpr int kMaxFeatures = 1 << 27;
inline constexpr int kMaxDescriptorLength = 512;

// Somebody else's features, in host memory. Keypoint i has the `descriptor_length` values from
// i * descriptor_length on, in `bytes` or in `floats`; the other array is empty.
struct FeaturesView {
  std::span<const Keypoint> keypoints;
  int descriptor_length = 0;  // 0 for keypoints alone.
  std::span<const std::uint8_t> bytes;
  std::span<const float> floats;
  // Whether the descriptors are RootSIFT already, so that matching must not take the root again.
  bool root = false;
};

// The same with an owner.
struct Features {
  std::vector<Keypoint> keypoints;
  int descriptor_length = 0;
  std::vector<std::uint8_t> bytes;
  std::vector<float> floats;
  bool root = false;

  static Features copy_of(const FeaturesView& view);
  operator FeaturesView() const {  // NOLINT(*-explicit-*): as string to view
    return {keypoints, descriptor_length, bytes, floats, root};
  }
};

// Features that stay valid for as long as a copy of `owner` lives.
struct SharedFeatures {
  FeaturesView view;
  std::shared_ptr<const void> owner;

  static SharedFeatures of(Features features);
};

// Throws InputError unless every keypoint has a finite place, a scale above 0, an angle that is not
// infinite, and a finite descriptor.
void check(const FeaturesView& features);

struct DescriptorKind {
  int length = 0;
  SampleType type = SampleType::uint8;  // Or float32.
  bool root = false;

  bool operator==(const DescriptorKind&) const = default;
};

DescriptorKind descriptor_kind(const FeaturesView& features);

enum class Detector : std::uint8_t { sift };

Detector parse_detector(std::string_view text);
std::string_view name(Detector detector);

// The sample values that a detector takes as 0 and 1.
struct IntensityRange {
  double low = 0;
  double high = 0;
};

// What every detector can be told.
struct FeatureOptions {
  // Keeps only this many keypoints, the strongest of those that the mask leaves.
  std::optional<int> max_features;
  // Without it each image's own range is used, ignoring its few darkest and brightest pixels.
  std::optional<IntensityRange> range;
  // Only pixels that are non-zero here count; the others have no effect at all. Empty for all.
  Image mask;
  // Gives every keypoint the angle 0: more distinctive where the images do not turn.
  bool upright = false;
  // False finds keypoints alone.
  bool descriptors = true;
  Device device;
};

// Throws OptionError for an option that is out of range whatever the image.
void check(const FeatureOptions& options);

}  // namespace tiepoint
