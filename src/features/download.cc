#include "features/download.h"

#include <algorithm>

namespace tiepoint {

FeaturesView FeatureDownloader::download(const DeviceFeatures& features, int count) {
  latest_.keypoints = {features.keypoints, static_cast<std::size_t>(count)};
  latest_.bytes = {features.descriptors, latest_.keypoints.size() * latest_.descriptor_length};
  if (!context_->is_cuda() || count == 0) return latest_;

  const auto is_free = [](const auto& block) { return block.owner().use_count() <= 1; };
  latest_block_ = std::find_if(blocks_.begin(), blocks_.end() - 1, is_free) - blocks_.begin();
  Buffer<std::byte>& block = blocks_.at(latest_block_);
  const std::size_t size = latest_.bytes.size() + latest_.keypoints.size_bytes();
  // Page-locking is slow, so the next frames should fit too.
  if (size > block.size()) block = Buffer<std::byte>(*context_, size + size / 4, Memory::host);
  std::byte* next = block.data();
  const auto fetch = [&]<class T>(std::span<const T>& values) {
    context_->copy(next, values.data(), values.size_bytes());
    values = {reinterpret_cast<const T*>(next), values.size()};
    next += values.size_bytes();
  };
  fetch(latest_.bytes);
  fetch(latest_.keypoints);
  context_->synchronize();
  return latest_;
}

SharedFeatures FeatureDownloader::share() const {
  if (latest_block_ + 1 < blocks_.size()) return {latest_, blocks_.at(latest_block_).owner()};
  return SharedFeatures::of(Features::copy_of(latest_));
}

}  // namespace tiepoint
