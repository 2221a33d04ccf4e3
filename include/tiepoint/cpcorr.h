// MATLAB's cpcorr: control points adjusted by correlation. docs/cpcorr.md gives its rules.
#pragma once

#include <span>
#include <vector>

#include "tiepoint/device.h"
#include "tiepoint/geometry.h"
#include "tiepoint/image.h"
#include "tiepoint/status.h"

namespace tiepoint {

struct CpcorrOptions {
  // MATLAB's CORRSIZE, C: the template is 2C + 1 pixels square and the window 4C + 1.
  int corrsize = 5;
  // Offsets are rounded to this many decimals of a pixel.
  int decimals = 1;
  Device device;
};

// Throws OptionError for an option that is out of range.
void check(const CpcorrOptions& options);

struct ControlPoint {
  // As MATLAB returns it, which is the guess itself unless the status is `ok`.
  Point position;
  // The height of the peak, which is negative for inverted contrast. NaN unless `ok`.
  float zncc = 0;
  // `edge` if a box crosses its image's edge or the offset exceeds C - 1, `invalid` if a box holds
  // an invalid pixel, `flat` for a template without texture and `weak` for a peak under 0.5.
  Status status = Status::ok;
};

// Adjusts each guess in `moving` to where that image shows what `fixed` shows at the fixed point.
// Positions are MATLAB's: (1, 1) is the centre of the top-left pixel. Throws InputError for a point
// outside its image.
std::vector<ControlPoint> cpcorr(std::span<const Point> moving_points,
                                 std::span<const Point> fixed_points, const ImageView& moving,
                                 const ImageView& fixed, const CpcorrOptions& options = {});

}  // namespace tiepoint
