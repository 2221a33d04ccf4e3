#include "features/selection.h"

#include <vector>

#include "core/for_each.h"

namespace tiepoint {

Selection::Selection(const Context& context, int capacity, const FeatureOptions& options,
                     int descriptor_bytes)
    : context_(&context),
      max_features_(options.max_features),
      has_descriptors_(options.descriptors),
      descriptor_bytes_(descriptor_bytes),
      count_(upload(context, std::vector{0})),
      offered_(context, 1, Memory::host) {
  *offered_.data() = 0;
  reserve(capacity);
}

void Selection::reserve(int capacity) {
  found_.reserve(*context_, capacity);
  ranks_.reserve(*context_, capacity);
  keys_.reserve(*context_, capacity);
  key_sources_.reserve(*context_, capacity);
  limit_ = std::min(capacity, max_features_.value_or(capacity));
  kept_.reserve(*context_, limit_);
  reserve_descriptors(capacity);
}

void Selection::reserve_descriptors(std::size_t count) {
  descriptors_.reserve(*context_, count * descriptor_bytes_);
}

List<Keypoint> Selection::list(int* counter) const {
  return {found_.data(), counter, static_cast<int>(found_.size())};
}

SelectedKeypoints Selection::keep_strongest(const List<Keypoint>& found) {
  const Context& context = *context_;
  limit_ = std::min(found.capacity, max_features_.value_or(found.capacity));
  const auto rank_keypoints = TIEPOINT_KERNELS(context, rank_keypoints_cpu, rank_keypoints_cuda);
  rank_keypoints(context, {found, ranks_.data(), keys_.data(), key_sources_.data(),
                           static_cast<RankKey*>(spare_memory())});
  for_each(
      context, found.capacity,
      KeepStrongest{found, ranks_.data(), limit_, kept_.data(), count_.data(), offered_.data()},
      4096);
  return {found, ranks_.data(), limit_};
}

SelectedKeypoints Selection::keep_all(std::span<const Keypoint> keypoints,
                                      std::optional<float> angle) {
  check(FeaturesView{keypoints});
  // They may be the last results, whose memory is about to be reused.
  std::vector<Keypoint> given(keypoints.begin(), keypoints.end());
  const int count = static_cast<int>(given.size());
  for (Keypoint& keypoint : given) keypoint.angle = angle.value_or(keypoint.angle);
  context_->synchronize();
  kept_.reserve(*context_, count);
  reserve_descriptors(count);
  limit_ = count;
  *offered_.data() = count;
  context_->copy(kept_.data(), given.data(), given.size() * sizeof(Keypoint));
  context_->copy(count_.data(), &count, sizeof count);
  context_->synchronize();
  return {{kept_.data(), count_.data(), count}, nullptr, count};
}

DeviceFeatures Selection::results() const {
  return {kept_.data(), has_descriptors_ ? descriptors_.data() : nullptr, count_.data(), limit_};
}

}  // namespace tiepoint
