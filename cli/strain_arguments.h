// The options that `track` and `strain` share.
#pragma once

#include "arguments.h"
#include "tiepoint/strain.h"
#include "tiepoint/track_files.h"

namespace tiepoint::cli {

inline void declare_window(Arguments& arguments, int& window) {
  arguments.option("--window", "N", window,
                   "The side, in grid points, of the square that gives a point's strain; odd");
}

// --measure and --window.
inline void declare_strain(Arguments& arguments, StrainOptions& options) {
  arguments.option("--measure", "green-lagrange|engineering|hencky", options.measure,
                   "The measure of strain", parse_strain_measure);
  declare_window(arguments, options.window);
}

// --pixel-size and --unit.
inline void declare_scale(Arguments& arguments, ScaleOptions& scale) {
  arguments.option("--pixel-size", "SIZE", scale.pixel_size,
                   "The side of a pixel on the specimen; adds columns such as x_mm");
  arguments.option("--unit", "UNIT", scale.unit, "The unit of --pixel-size");
}

}  // namespace tiepoint::cli
