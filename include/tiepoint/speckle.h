// Advice before a test: how good the pattern is, which subset suits it, and how small a motion or
// strain can be told from noise. docs/speckle.md gives the definitions.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tiepoint/device.h"
#include "tiepoint/frames.h"
#include "tiepoint/image.h"
#include "tiepoint/strain.h"

namespace tiepoint {

struct SpeckleOptions {
  // Finds the noise floor for these instead of the suggested ones.
  std::optional<int> subset;
  std::optional<int> step;
  // The strain window, in grid points.
  int window = StrainOptions{}.window;
  // Only pixels that are non-zero here count. Empty for all.
  Image mask;
  Device device;
};

struct SpeckleReport {
  // The distance, in pixels, at which the pattern's autocorrelation has fallen to 1/e. NaN for a
  // texture in which it does not fall that far.
  double speckle_size = 0;
  // The pattern's standard deviation, in grey levels.
  double contrast = 0;
  // The shares of pixels that are clipped: those at the highest and at the lowest value.
  double saturated = 0;
  double black = 0;
  int subset = 0;
  int step = 0;
  // Standard deviations of a component of displacement, in pixels, and of normal strain. NaN unless
  // there is a second frame and it is still.
  double displacement_noise = 0;
  double strain_noise = 0;
  // What could be improved, a line each.
  std::vector<std::string> notes;
};

// Takes the first frame and, if there is one, the second. Throws InputError for an image without a
// pattern.
SpeckleReport assess_speckle(FrameSource& frames, const SpeckleOptions& options = {});

}  // namespace tiepoint
