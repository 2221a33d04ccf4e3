// SIFT as a part of a larger plan: on a borrowed context, with results left in its memory.
#pragma once

#include <memory>
#include <span>

#include "core/context.h"
#include "features/device_features.h"
#include "tiepoint/sift.h"

namespace tiepoint {

class SiftExtractor {
 public:
  // Checks the options, ignores their device, and allocates everything.
  SiftExtractor(const Context& context, int width, int height, const SiftOptions& options);
  ~SiftExtractor();

  // Enqueues the features of an image in the context's memory, strongest first.
  void detect(const ImageView& image);
  // To be called once the context has been synchronised after detect. True if the image had more
  // keypoints than there was room for, which takes one in every 16 pixels or over a million.
  // There is then more room, at new addresses, and detect and this must be called again.
  [[nodiscard]] bool grow_if_overflowed();

  // Enqueues the descriptors of keypoints in host memory. May allocate.
  void describe(const ImageView& image, std::span<const Keypoint> keypoints);
  // As Sift::set_mask. Waits for the context.
  void set_mask(const Image& mask);
  // Frees most of the memory once the context has been synchronised. Only the results are left.
  void retire();

  // Where the results go. With max_features the capacity is no larger than that.
  [[nodiscard]] DeviceFeatures features() const;
  // The number of results, for the host, once the context has been synchronised.
  [[nodiscard]] int count() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace tiepoint
