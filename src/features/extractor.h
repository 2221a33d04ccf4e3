// A detector as a part of a larger plan: on a borrowed context, with results left in its memory.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "core/replay.h"
#include "features/intensity.h"
#include "features/selection.h"
#include "tiepoint/sift.h"
#include "tiepoint/surf.h"

namespace tiepoint {

class Extractor {
 public:
  Extractor(const Extractor&) = delete;
  Extractor& operator=(const Extractor&) = delete;
  virtual ~Extractor() = default;

  // Finds the features of an image in the context's memory, strongest first, and waits. An image
  // with more keypoints than there was room for is searched again, with results at new addresses.
  void detect(const ImageView& image);
  // The same for the descriptors of keypoints in host memory.
  void describe(const ImageView& image, std::span<const Keypoint> keypoints);
  // As FeaturePlan::set_mask.
  void set_mask(const Image& mask);
  // Frees most of the memory. Only the results are left.
  virtual void retire() = 0;

  // With max_features the capacity is no larger than that.
  [[nodiscard]] DeviceFeatures features() const { return selection_.results(); }
  [[nodiscard]] int count() const { return selection_.count(); }

 protected:
  struct Traits {
    int descriptor_bytes;
    // An image seldom has more than one keypoint in so many pixels.
    int pixels_per_keypoint;
    float upright_angle;
  };

  Extractor(const Context& context, int width, int height, const FeatureOptions& options,
            const Traits& traits);

  [[nodiscard]] const Context& context() const { return *context_; }
  [[nodiscard]] const IntensityScaler& scaler() const { return scaler_; }
  [[nodiscard]] Selection& selection() { return selection_; }
  // The length of the detector's lists.
  [[nodiscard]] int capacity() const { return capacity_; }

 private:
  // Where the image's grey values go before either of the next two calls, which only enqueue.
  [[nodiscard]] virtual Plane<float> grey() const = 0;
  virtual void find_and_describe() = 0;
  virtual void describe_given(const SelectedKeypoints& keypoints) = 0;
  // For a detector with lists of its own: the most that any was offered, and making them as long as
  // capacity().
  [[nodiscard]] virtual int most_offered() const { return 0; }
  virtual void grow_lists() {}

  bool grow_if_overflowed();

  const Context* context_;
  int capacity_;
  std::optional<float> fixed_angle_;
  IntensityScaler scaler_;
  Selection selection_;
  Replay detection_;
};

// These check the options, ignore their device, and allocate everything.
std::unique_ptr<Extractor> make_extractor(const Context& context, int width, int height,
                                          const SiftOptions& options);
std::unique_ptr<Extractor> make_extractor(const Context& context, int width, int height,
                                          const SurfOptions& options);

}  // namespace tiepoint
