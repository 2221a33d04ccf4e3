// From the keypoints that a detector finds to those it reports: the strongest, in a fixed order.
#pragma once

#include <span>

#include "core/buffer.h"
#include "features/device_features.h"
#include "features/ranking.h"

namespace tiepoint {

// The keypoints to describe, in the order in which they were found, where neighbours in the image
// are close together.
struct SelectedKeypoints {
  List<Keypoint> found;
  const int* ranks = nullptr;  // Null if they stay in their order.
  int limit = 0;

  // The row of the results that a keypoint takes; negative if it is not kept.
  [[nodiscard]] TIEPOINT_HD int row_of(int index) const {
    const int row = ranks == nullptr ? index : ranks[index];
    return row < limit ? row : -1;
  }
};

// Owns a detector's results.
class Selection {
 public:
  // Has room for `capacity` found keypoints. A descriptor takes `descriptor_bytes`, at least 20.
  Selection(const Context& context, int capacity, const FeatureOptions& options,
            int descriptor_bytes);

  // The list for the detector to fill. Its counter is the detector's, and must start at zero.
  [[nodiscard]] List<Keypoint> list(int* counter) const;
  // Enqueues the choice among the keypoints of that list.
  SelectedKeypoints keep_strongest(const List<Keypoint>& found);
  // Takes these keypoints of the host as the results, with this angle if there is one.
  // Throws InputError for one that is not a place, a size and a direction.
  SelectedKeypoints keep_all(std::span<const Keypoint> keypoints, std::optional<float> angle);
  // Makes room for more found keypoints. The results are lost.
  void reserve(int capacity);

  // The descriptors' memory, with room for every found keypoint. The detector may use it for
  // anything else before keep_strongest.
  [[nodiscard]] void* spare_memory() const { return descriptors_.data(); }

  [[nodiscard]] DeviceFeatures results() const;
  // For the host, once the context has been synchronised: how many keypoints were offered to the
  // list, and how many are in the results.
  [[nodiscard]] int offered() const { return *offered_.data(); }
  [[nodiscard]] int count() const { return std::min(offered(), limit_); }

 private:
  void reserve_descriptors(std::size_t count);

  const Context* context_;
  std::optional<int> max_features_;
  bool has_descriptors_;
  int descriptor_bytes_;
  int limit_ = 0;
  Buffer<Keypoint> found_;
  Buffer<int> ranks_;
  Buffer<RankKey> keys_;
  Buffer<int> key_sources_;
  Buffer<Keypoint> kept_;
  Buffer<std::uint8_t> descriptors_;
  Buffer<int> count_;
  Buffer<int> offered_;
};

}  // namespace tiepoint
