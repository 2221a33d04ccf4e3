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
  // The detector's measure of strength.
  float response = 0;
  // The sign of the Laplacian: -1 for a bright blob and 1 for a dark one. 0 unless SURF found it.
  float laplacian = 0;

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
  // Whether the keypoints have the sign of the Laplacian.
  bool laplacian = false;
};

DescriptorKind descriptor_kind(const FeaturesView& features);

enum class Detector : std::uint8_t { sift, surf };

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
  // Gives every keypoint the same angle: more distinctive where the images do not turn.
  bool upright = false;
  // False finds keypoints alone.
  bool descriptors = true;
  Device device;
};

// Throws OptionError for an option that is out of range whatever the image.
void check(const FeatureOptions& options);

// Finds the features of images of one size. Results are in host memory, and stay valid until the
// next call. One thread may use a plan at a time; separate plans are independent.
// `Sift` and `Surf` make one.
class FeaturePlan {
 public:
  FeaturePlan(FeaturePlan&&) noexcept;
  FeaturePlan& operator=(FeaturePlan&&) noexcept;
  ~FeaturePlan();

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

 protected:
  template <class Options>
  FeaturePlan(int width, int height, const Options& options);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace tiepoint
