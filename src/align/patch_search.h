// Looking for a grid of small patches of the reference in the frame, at one level.
#pragma once

#include <compare>
#include <vector>

#include "align/detail_view.h"
#include "align/scene.h"
#include "correlate/search.h"
#include "tiepoint/fit.h"

namespace tiepoint::alignment {

// Radii of searches, in the pixels of their level.
inline constexpr int kNear = 12;
inline constexpr int kFar = 24;
inline constexpr int kAnywhere = 80;
// Patches along each axis, to vote for a motion and to probe for a property of the scene.
inline constexpr int kVoters = 10;
inline constexpr int kProbes = 4;

struct SearchPlan {
  int level;
  int radius;  // In the level's pixels.
  int most_across;
  // Small enough to be found after a turn of several degrees.
  int side = 15;
  // Leaves out the level's finest octave.
  bool soft = false;

  auto operator<=>(const SearchPlan&) const = default;
};

// All positions are in the pixels of the full reference: the frame is seen through a guess at its
// transform, and results are what is left of the motion.
class PatchSearch {
 public:
  PatchSearch(const Context& context, correlate::Correlator& correlator, const Field& field,
              const SearchPlan& plan);

  void set_reference(const Scene& reference) { reference_ = &reference; }

  // Where each patch that has a good match is found. Where most have several that are about as
  // good, each takes the nearest; a lone patch always takes the best.
  std::vector<PointPair> vote(const Scene& frame, const Transform& guess);

  // The other shifts at which the patches together match about as well as at none: the periods of a
  // lattice. `aligned` must be right.
  std::vector<Point> repeats(const Scene& frame, const Transform& aligned);

  [[nodiscard]] int patches() const { return static_cast<int>(searches_.size()); }
  // The area over which a patch without a match may be found.
  [[nodiscard]] double search_area() const;

 private:
  void draw(const Scene& scene, const Transform& map, const PlaneBuffer<float>& view) const;
  correlate::Batch prepare(const Scene& frame, const Transform& guess);
  std::vector<float> surfaces(const correlate::Batch& batch);

  const Context* context_;
  correlate::Correlator* correlator_;
  int level_;
  int radius_;
  int side_;
  bool soft_;
  ViewAxis across_;
  ViewAxis down_;
  correlate::Shape shape_;
  // Until it has been drawn.
  const Scene* reference_ = nullptr;
  PlaneBuffer<float> reference_view_;
  PlaneBuffer<float> frame_view_;
  std::vector<correlate::Search> searches_;
  Buffer<correlate::Search> searches_on_device_;
  Buffer<correlate::Peak> peaks_;
  Buffer<float> surfaces_;
};

}  // namespace tiepoint::alignment
