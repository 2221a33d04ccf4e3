// cpcorr as a plan: on a borrowed context, for images in its memory.
#pragma once

#include <span>
#include <vector>

#include "cpcorr/steps.h"
#include "tiepoint/cpcorr.h"

namespace tiepoint::control_points {

// An image's grey values as the DIC scripts have them: colour is the mean of the channels, which is
// rounded for integer samples.
class ScriptGrey {
 public:
  ScriptGrey(const Context& context, int width, int height)
      : context_(&context), grey_(context, width, height) {}

  void set(const ImageView& image);
  // Makes the pixels invalid where the mask is zero.
  void apply_mask(const Image& mask);
  [[nodiscard]] correlate::Pixels pixels() const { return {grey_.plane(), {}, are_levels_}; }

 private:
  const Context* context_;
  PlaneBuffer<float> grey_;
  PlaneBuffer<float> spare_;
  bool are_levels_ = false;
};

class Adjuster {
 public:
  // For calls with up to `points` points, which go through in batches of bounded memory.
  Adjuster(const Context& context, const CpcorrOptions& options, int points);

  // Positions count from 1; one outside its image is `edge`. Waits for the context. The results
  // last until the next call.
  std::span<const ControlPoint> adjust(std::span<const Point> guesses,
                                       std::span<const Point> fixed_points,
                                       const ScriptGrey& moving, const ScriptGrey& fixed);

 private:
  void match_batch(int first, int count, const ScriptGrey& moving, const ScriptGrey& fixed);

  const Context* context_;
  Sizes sizes_;
  double steps_per_pixel_;
  int batch_size_;
  correlate::Correlator correlator_;
  // In host memory that the kernels can reach. Only points whose boxes fit have a pair.
  Buffer<Pair> host_pairs_;
  Buffer<Match> matches_;
  Buffer<Pair> pairs_;
  PlaneBuffer<float> mosaic_;
  Buffer<correlate::Search> searches_;
  Buffer<float> surfaces_;
  Buffer<float> row_heights_;
  Buffer<Summit> summits_;
  std::vector<ControlPoint> results_;
};

}  // namespace tiepoint::control_points
