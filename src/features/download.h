// Bringing a detector's results to the host.
#pragma once

#include <cstddef>

#include "core/buffer.h"
#include "features/device_features.h"

namespace tiepoint {

class FeatureDownloader {
 public:
  explicit FeatureDownloader(const Context& context) : context_(&context) {}

  // The first `count` features in host memory, until the next call. Waits for the context.
  FeaturesView download(const DeviceFeatures& features, int count, int descriptor_length) {
    const std::size_t bytes = static_cast<std::size_t>(count) * descriptor_length;
    const FeaturesView view{to_host(features.keypoints, count, keypoints_), descriptor_length,
                            to_host(features.descriptors, bytes, descriptors_)};
    context_->synchronize();
    return view;
  }

 private:
  template <class T>
  std::span<const T> to_host(const T* values, std::size_t count, Buffer<T>& host) {
    if (!context_->is_cuda() || count == 0) return {values, count};
    // Page-locking is slow, so the next frames should fit too.
    if (count > host.size()) host = Buffer<T>(*context_, count + count / 4, Memory::host);
    context_->copy(host.data(), values, count * sizeof(T));
    return {host.data(), count};
  }

  const Context* context_;
  Buffer<Keypoint> keypoints_;
  Buffer<std::uint8_t> descriptors_;
};

}  // namespace tiepoint
