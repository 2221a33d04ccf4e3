// Finding periodic patterns, by correlating sparse probes of the first frame with their
// surroundings.
#pragma once

#include <algorithm>

#include "correlate/search.h"
#include "track/evidence.h"
#include "track/field.h"

namespace tiepoint::tracking {

// Even in heavy noise, a copy of a pattern scores this much.
inline constexpr float kLeastCopy = 0.6F;

// Sets Course::repeats.
void find_repeats(const Context& context, correlate::Correlator& correlator, const Field& field,
                  const std::vector<Position>& places, const correlate::Pixels& reference);

// A probe is the square around the point of one cell. It is looked for up to its own side away.
struct AimProbes {
  Field field;
  CellMap cells;
  int side;
  correlate::Search* searches;

  TIEPOINT_HD void operator()(int cell) const {
    correlate::Search& search = searches[cell] = {};
    if (cells.points[cell] < 0) return;
    const Site& site = field.sites[cells.points[cell]];
    const auto span = [this](int centre, int size, int& corner, int& first, int& placements) {
      corner = std::clamp(centre - side / 2, 0, size - side);
      first = std::max(corner - side, 0);
      placements = std::min(corner + side, size - side) - first + 1;
    };
    span(site.x, field.width, search.pattern_x, search.left, search.columns);
    span(site.y, field.height, search.pattern_y, search.top, search.rows);
  }
};

struct MarkRepeats {
  Field field;
  CellMap cells;
  int side;
  const correlate::Peak* peaks;

  TIEPOINT_HD void operator()(int index) const {
    const Position place = field.places[index];
    bool repeats = false;
    for (int i = 0; i < 9; ++i) {
      const int probe = cells.point_near(place, i % 3 - 1, i / 3 - 1);
      if (probe < 0) continue;
      const Site& site = field.sites[probe];
      // An edge is like itself all along, without being periodic.
      if (site.standing != Status::ok || site.roundness < 0.6F) continue;
      const Position centre = field.places[probe];
      const correlate::Peak& peak =
          peaks[cells.row_of(centre) * cells.columns + cells.column_of(centre)];
      // A copy differs by its noise. Probes further off count only if there is no doubt.
      const float slack = (i == 4 ? 0.1F : 0.03F) + 1.5F * site.noise_share;
      if (peak.status != Status::ok || peak.rival < 1 - slack || peak.rival < kLeastCopy) continue;
      const auto pixels = static_cast<float>(side * side);
      const float samples = site.samples * pixels / static_cast<float>(square(field.subset));
      repeats = repeats || evidence_of(std::min(peak.rival, 1.0F), samples, pixels, 2) > 20;
    }
    field.courses[index].repeats = repeats;
  }
};

}  // namespace tiepoint::tracking
