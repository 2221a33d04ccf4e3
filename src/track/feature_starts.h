// Starts for points that have turned, stretched or jumped too far for correlation: SIFT features
// of their reference, matched with the frame's.
#pragma once

#include <array>
#include <optional>

#include "features/extractor.h"
#include "image/pyramid.h"
#include "match/matcher.h"
#include "track/seeds.h"

namespace tiepoint::tracking {

class FeatureStarts {
 public:
  FeatureStarts(const Context& context, int width, int height);

  // Finds the frame's features. Waits for the context.
  void set_frame(const Plane<const float>& grey);
  // Enqueues FollowSeeds for one reference, whose features are kept until `forget`.
  void start(const Field& field, int reference, const Plane<const float>& grey);
  void forget(int reference) { references_.at(reference).reset(); }

 private:
  struct KeptFeatures {
    Buffer<Keypoint> keypoints;
    Buffer<std::uint8_t> descriptors;
    Buffer<int> count;

    [[nodiscard]] FeatureList list() const;
  };

  KeptFeatures detect(const Plane<const float>& grey);

  const Context* context_;
  Pyramid pyramid_;  // Its top level is small enough to search quickly.
  std::unique_ptr<Extractor> sift_;
  Matcher matcher_;
  KeptFeatures frame_;
  std::array<std::optional<KeptFeatures>, kReferences> references_;
  Buffer<Seed> seeds_;
};

}  // namespace tiepoint::tracking
