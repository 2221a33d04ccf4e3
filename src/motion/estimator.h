// The order of the exhaustive searches and local passes that give a pair of pictures its vectors.
#pragma once

#include <vector>

#include "motion/picture.h"
#include "tiepoint/motion.h"

namespace tiepoint::block_motion {

// The pictures that a search with these options needs.
PictureFormat format_for(const ImageView& first, const MotionOptions& options);

// The shapes whose blocks are reported, the largest first.
std::vector<int> reported_shapes(const MotionOptions& options);

struct Estimate {
  // The reported shapes, and always the macroblocks.
  Fields fields;
  // Each macroblock's best match one period of a repeating pattern away. Only for the goal
  // `motion`.
  Field rivals;
  // The largest component that a vector may have.
  int limit;
  MotionCost cost;
};

class Estimator {
 public:
  Estimator(const Context& context, const PictureFormat& format, const MotionOptions& options);

  // Enqueues the search. The result lasts until the next call.
  [[nodiscard]] Estimate estimate(const Picture& picture, const Picture& target) const;

  [[nodiscard]] const Interpolator& interpolator() const { return interpolator_; }

 private:
  // The fields of one size of the picture.
  struct Level {
    // Those of the exhaustive search, where it runs.
    FieldStore exact;
    // Local passes read one and write the other, and end in the first.
    FieldStore refined, spare;
  };

  [[nodiscard]] bool searches_exactly(int level) const;
  [[nodiscard]] bool is_only_exact() const;
  [[nodiscard]] int limit() const;
  [[nodiscard]] RefinePass pass_for(const Picture& picture, const Picture& target, int level) const;
  [[nodiscard]] Seeds seeds_for(int level, int shape) const;
  [[nodiscard]] Guide search_reduced(const Picture& picture, const Picture& target) const;
  [[nodiscard]] Field find_rivals(const RefinePass& last) const;
  void search_exactly(const RefinePass& pass, int level) const;
  void refine(RefinePass pass, int level, int shape, int sweeps) const;

  const Context* context_;
  Kernels kernels_;
  MotionOptions options_;
  // Those that are searched at full size: the reported ones and the squares that lead to them.
  std::vector<int> shapes_;
  Buffer<Tile> tiles_;
  std::vector<Level> levels_;
  Buffer<Tile> period_tile_;
  FieldStore periods_;
  Interpolator interpolator_;
};

}  // namespace tiepoint::block_motion
