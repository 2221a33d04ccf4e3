// Reading peaks off scores.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "correlate/kernels.h"

namespace tiepoint::correlate {

// Placements below this are not examined as rivals. The poorer the best, the noisier the scores.
TIEPOINT_HD float least_rival(float best, float gap) { return best - gap - (1 - best) / 2; }

// Passes over a NaN in `other`.
TIEPOINT_HD float larger(float value, float other) {
#ifdef __CUDA_ARCH__
  return fmaxf(value, other);
#else
  return std::max(value, other);
#endif
}

// A tile's scores have a ring of kOutside around them.
TIEPOINT_HD void read_around(const Plane<const float>& scores, int x, int y, float (&around)[9]) {
  TIEPOINT_UNROLL
  for (int i = 0; i < 9; ++i) around[i] = scores.at(x + i % 3 - 1, y + i / 3 - 1);
}

TIEPOINT_HD bool is_maximum(const float (&around)[9]) {
  float highest = kOutside;
  TIEPOINT_UNROLL
  for (const float score : around) highest = larger(highest, score);
  return around[4] >= highest;
}

// The height of a local maximum, by a parabola along each axis; -1 if the middle is none.
TIEPOINT_HD float crest(const float (&around)[9]) {
  const float middle = around[4];
  if (!is_maximum(around)) return -1;
  const auto rise = [middle](float before, float after) {
    const float bend = 2 * middle - before - after;
    return bend > 0 && bend < kInfinity ? square(after - before) / (8 * bend) : 0.0F;
  };
  return middle + rise(around[3], around[5]) + rise(around[1], around[7]);
}

TIEPOINT_HD bool adjacent(int x, int y, int other_x, int other_y) {
  return std::abs(x - other_x) <= 1 && std::abs(y - other_y) <= 1;
}

struct Placement {
  int x = 0, y = 0;
  float score = kOutside;
};

TIEPOINT_HD bool is_rival(const Plane<const float>& scores, int x, int y, const Placement& best) {
  if (adjacent(x, y, best.x, best.y)) return false;
  float around[9];
  read_around(scores, x, y, around);
  return is_maximum(around);
}

// What a kernel finds by scanning a tile's scores. Either may be missing.
struct TileScan {
  Placement best;
  Placement rival;
  bool met_invalid;
};

TIEPOINT_HD Peak tile_peak(const Plane<const float>& scores, const Tile& tile,
                           const TileScan& scan) {
  Peak peak{tile.x + scan.best.x, tile.y + scan.best.y, {}, -1, Status::ok, scan.met_invalid};
  if (scan.rival.score > kOutside) {
    read_around(scores, scan.rival.x, scan.rival.y, peak.around);
    peak.rival = crest(peak.around);
  }
  read_around(scores, scan.best.x, scan.best.y, peak.around);
  if (scan.best.score == 0) peak.status = Status::flat;
  if (scan.best.score == kOutside) peak.status = Status::invalid;
  return peak;
}

// Picks each search's peak from those of its tiles.
struct MergeTiles {
  const Search* searches;
  Tiling tiling;
  const Peak* tile_peaks;
  Peak* peaks;

  TIEPOINT_HD void operator()(int index) const {
    const Search search = searches[index];
    if (tiling.tile(search, 0).empty()) return;
    const Peak* parts = tile_peaks + std::ptrdiff_t{index} * tiling.count();
    Peak best = parts[0];
    for (int i = 1; i < tiling.count(); ++i) {
      if (tiling.tile(search, i).empty() || parts[i].status == Status::invalid) continue;
      if (best.status == Status::invalid || parts[i].around[4] > best.around[4]) best = parts[i];
    }
    for (int i = 0; i < tiling.count(); ++i) {
      if (tiling.tile(search, i).empty()) continue;
      const Peak& part = parts[i];
      best.met_invalid = best.met_invalid || part.met_invalid;
      best.rival = std::max(best.rival, part.rival);
      if (!adjacent(part.x, part.y, best.x, best.y)) {
        best.rival = std::max(best.rival, crest(part.around));
      }
    }
    peaks[index] = best;
  }
};

// The top of a peak between placements.
struct Summit {
  float x, y;  // From the best placement.
  float height;
  float bend_xx, bend_xy, bend_yy;  // Minus the second derivatives of the score.
  bool found;                       // False on a ridge or a saddle.
};

// Fits a quadratic to the 3 x 3 scores, by least squares with binomial weights. Where it can, it
// fits their logarithms: the peak of a speckle pattern is close to a Gaussian, whereas a parabola
// would draw results towards whole pixels.
TIEPOINT_HD Summit fit_summit(const float (&around)[9]) {
  const float middle = around[4];
  bool gaussian = true;
  TIEPOINT_UNROLL
  for (const float score : around) gaussian = gaussian && score > 0.05F * middle;
  float s[9];
  TIEPOINT_UNROLL
  for (int i = 0; i < 9; ++i) {
    s[i] = gaussian && i != 4 ? std::log(around[i] / middle) : (around[i] - middle) / middle;
  }
  // A peak too sharp for that is read along the two axes alone.
  const float side = gaussian ? 0.25F : 0;
  const auto line = [&](int first, int step) {
    return side * (s[first] + s[first + 2 * step]) + (1 - 2 * side) * s[first + step];
  };
  const float slope_x = (line(2, 3) - line(0, 3)) / 2;
  const float slope_y = (line(6, 1) - line(0, 1)) / 2;
  const float xx = 2 * line(1, 3) - line(0, 3) - line(2, 3);
  const float yy = 2 * line(3, 1) - line(0, 1) - line(6, 1);
  const float xy = (s[2] + s[6] - s[0] - s[8]) * side;
  const float determinant = xx * yy - xy * xy;
  const float x = (yy * slope_x - xy * slope_y) / determinant;
  const float y = (xx * slope_y - xy * slope_x) / determinant;
  const float rise = (x * slope_x + y * slope_y) / 2;
  const float height = middle * (gaussian ? std::exp(rise) : 1 + rise);
  const bool found = xx > 0 && determinant > 0 && std::abs(x) < 1 && std::abs(y) < 1;
  return {x, y, height, height * xx, height * xy, height * yy, found};
}

}  // namespace tiepoint::correlate
