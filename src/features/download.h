// Bringing a detector's results to the host.
#pragma once

#include <array>
#include <cstddef>

#include "core/buffer.h"
#include "features/device_features.h"

namespace tiepoint {

class FeatureDownloader {
 public:
  FeatureDownloader(const Context& context, const DescriptorKind& kind)
      : context_(&context),
        type_(kind.type),
        latest_{.descriptor_length = kind.length, .root = kind.root} {}

  // The first `count` features in host memory, until the next call. Waits for the context.
  FeaturesView download(const DeviceFeatures& features, int count);
  [[nodiscard]] const FeaturesView& latest() const { return latest_; }
  // The same features for longer.
  [[nodiscard]] SharedFeatures share() const;

 private:
  const Context* context_;
  SampleType type_;
  FeaturesView latest_;
  // A GPU's results go to the first page-locked block that nobody shares. The last is never shared,
  // which bounds the memory that is locked.
  std::array<Buffer<std::byte>, 4> blocks_;
  std::size_t latest_block_ = blocks_.size() - 1;
};

}  // namespace tiepoint
