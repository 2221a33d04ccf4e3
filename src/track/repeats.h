// Finding periodic patterns, by correlating sparse probes of the first frame with their
// surroundings: at full size for short periods, and at a quarter of it for long ones.
#pragma once

#include <algorithm>
#include <cmath>

#include "correlate/peak.h"
#include "track/evidence.h"
#include "track/field.h"

namespace tiepoint::tracking {

// Even in heavy noise, a copy of a pattern scores this much.
inline constexpr float kLeastCopy = 0.6F;

// Well under half of the shortest period that each size of probe is the first to find.
inline constexpr float kShortSureMove = 1.5F;
inline constexpr float kLongSureMove = 10;

// Sets Course::sure_move on periodic patterns. Waits for the context.
void find_repeats(const Context& context, correlate::Correlator& correlator, const Field& field,
                  const std::vector<Position>& places, const correlate::Pixels& reference);

// A probe is the square around the point of one cell. It is looked for up to its own side away.
struct Probes {
  Field field;
  CellMap cells;
  int level;
  int width, height;  // Of that level.
  int side;
  correlate::Search* searches;
  correlate::Peak* peaks;
};

struct AimProbes : Probes {
  TIEPOINT_HD void operator()(int cell) const {
    correlate::Search& search = searches[cell] = {};
    if (cells.points[cell] < 0) return;
    const Site& site = field.sites[cells.points[cell]];
    search.pattern_x = std::clamp((site.x >> level) - side / 2, 0, width - side);
    search.pattern_y = std::clamp((site.y >> level) - side / 2, 0, height - side);
    clip_range(search.pattern_x, 0, side, width - side, search.left, search.columns);
    clip_range(search.pattern_y, 0, side, height - side, search.top, search.rows);
  }
};

struct MarkRepeats : Probes {
  TIEPOINT_HD void operator()(int index) const {
    for (int i = 0; i < 9; ++i) {
      const int probe = cells.point_near(field.places[index], i % 3 - 1, i / 3 - 1);
      if (probe < 0) continue;
      const Position centre = field.places[probe];
      const correlate::Peak& peak =
          peaks[cells.row_of(centre) * cells.columns + cells.column_of(centre)];
      if (peak.status != Status::ok || peak.rival < kLeastCopy) continue;
      // Probes further off count only if there is no doubt.
      const float slack = i == 4 ? 0.1F : 0.03F;
      if (level == 0 ? has_copy(peak, field.sites[probe], slack)
                     : has_coarse_copy(peak, slack / 2)) {
        Course& course = field.courses[index];
        if (!course.repeats()) {
          course.sure_move = level == 0 ? kShortSureMove : kLongSureMove;
          course.copy_mismatch = 1 - peak.rival;
        }
      }
    }
  }

  // A copy differs by its noise, and is a better match than chance would give. An edge is like
  // itself all along without being periodic.
  [[nodiscard]] TIEPOINT_HD bool has_copy(const correlate::Peak& peak, const Site& site,
                                          float slack) const {
    if (site.standing != Status::ok || site.is_directional()) return false;
    const auto pixels = static_cast<float>(side * side);
    const float samples = site.samples * pixels / static_cast<float>(square(field.subset));
    return peak.rival > 1 - slack - 1.5F * site.noise_share &&
           evidence_of(std::min(peak.rival, 1.0F), samples, pixels, 2) > 20;
  }

  // Here the noise has been averaged away. Along an edge no neighbour of the peak is far below it.
  [[nodiscard]] static TIEPOINT_HD bool has_coarse_copy(const correlate::Peak& peak, float slack) {
    float nearest = -1;
    for (int i = 0; i < 9; ++i)
      nearest = i == 4 ? nearest : correlate::larger(nearest, peak.around[i]);
    return peak.rival > 1 - slack && 1 - nearest > 3 * (1 - peak.rival) + 0.03F;
  }
};

}  // namespace tiepoint::tracking
