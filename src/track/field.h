// All the points of a tracker, as its steps see them.
#pragma once

#include <algorithm>

#include "correlate/search.h"
#include "track/layout.h"
#include "track/state.h"

namespace tiepoint::tracking {

// Correlation reaches this far around a start that is known to be close.
inline constexpr int kNarrowRange = 3;

// The placements along one axis that are within `range` of corner + shift, and within [0, last].
TIEPOINT_HD void clip_range(int corner, float shift, int range, int last, int& first, int& count) {
  constexpr auto kFar = static_cast<float>(4 * kMaxImageSide);
  const int middle = corner + static_cast<int>(std::rint(std::abs(shift) < kFar ? shift : kFar));
  first = std::max(middle - range, 0);
  count = std::max(std::min(middle + range, last) - first + 1, 0);
}

struct Neighbour {
  int index;     // That of the point itself where it has none.
  float dx, dy;  // From the point to it, in the first frame.
};

struct Field {
  int count;
  int subset;
  int width, height;
  bool refines;  // False for the `ncc` method.
  int limit;     // The furthest that a point may be from its expected place; 0 for any distance.
  int sampling;
  float needed_evidence;
  CellMap cells;
  int reach;  // The cells between subsets that share few pixels.

  const Position* places;  // In the first frame.
  Site* sites;
  Course* courses;
  Trial* trials;
  Measurement* measurements;
  Verdict* verdicts;
  correlate::Search* searches;  // A list of `count` for each reference.
  correlate::Peak* peaks;
  Tally* tally;

  // The first kFarNeighbours are `reach` cells away, and the rest are adjacent.
  static constexpr int kFarNeighbours = 8;
  static constexpr int kNeighbours = 12;

  [[nodiscard]] TIEPOINT_HD Neighbour neighbour(int index, int which) const {
    const int ring = which < 4 ? which : which + 1;
    const bool far = which < kFarNeighbours;
    const int spot = far ? ring : 2 * (which - kFarNeighbours) + 1;
    const int cells_away = far ? reach : 1;
    const Position place = places[index];
    const int other =
        cells.point_near(place, (spot % 3 - 1) * cells_away, (spot / 3 - 1) * cells_away);
    const int found = other < 0 ? index : other;
    return {found, places[found].x - place.x, places[found].y - place.y};
  }

  // How far to correlate around a start that needs no wide search.
  [[nodiscard]] TIEPOINT_HD int close_range() const {
    return refines ? 0 : limit > 0 ? std::min(limit, int{kNarrowRange}) : kNarrowRange;
  }

  // Makes the point due, to be looked for within `range` pixels of `start`.
  TIEPOINT_HD void aim(int index, const LocalMotion& start, int range) const {
    Trial& trial = trials[index];
    trial = {start, range, trial.first, trial.from_neighbours, true, false, false};
    if (searches == nullptr) return;
    const Site& site = sites[index];
    correlate::Search search{site.x - subset / 2, site.y - subset / 2, 0, 0, 0, 0};
    if (range > 0) {
      clip_range(search.pattern_x, start.u - site.base.u, range, width - subset, search.left,
                 search.columns);
      clip_range(search.pattern_y, start.v - site.base.v, range, height - subset, search.top,
                 search.rows);
    }
    searches[site.reference * count + index] = search;
  }

  // Whether a start is far enough from the last one to end differently.
  [[nodiscard]] TIEPOINT_HD bool is_untried(int index, const LocalMotion& start) const {
    return start.squared_distance(trials[index].start, subset) > 1;
  }

  TIEPOINT_HD void retry(int index, const LocalMotion& start) const {
    if (!is_untried(index, start)) return;
    trials[index].from_neighbours = 0;
    aim(index, start, close_range());
  }

  TIEPOINT_HD void stand_down(int index) const {
    trials[index].due = false;
    if (searches != nullptr) searches[sites[index].reference * count + index].columns = 0;
  }

  [[nodiscard]] TIEPOINT_HD bool is_accepted(int index) const {
    return verdicts[index] != Verdict::rejected;
  }

  // With that of the references that it has passed through.
  [[nodiscard]] TIEPOINT_HD float total_sigma(int index) const {
    return std::sqrt(square(measurements[index].sigma) + square(sites[index].base_sigma));
  }

  // Whether a better start from afar might give the point the result that it lacks.
  [[nodiscard]] TIEPOINT_HD bool is_lost(int index) const {
    const Site& site = sites[index];
    if (is_accepted(index) || site.standing != Status::ok || site.lopsided ||
        courses[index].repeats) {
      return false;
    }
    const Measurement& found = measurements[index];
    if (found.status == Status::ok) return found.evidence < 3 * needed_evidence;
    return found.status != Status::edge && found.status != Status::flat &&
           found.status != Status::invalid;
  }

  // Ends the point's trial, and keeps the better of its measurements.
  TIEPOINT_HD void report(int index, Measurement found) const {
    const LocalMotion& expected = courses[index].expected;
    const float stray =
        std::max(std::abs(found.motion.u - expected.u), std::abs(found.motion.v - expected.v));
    if (found.status == Status::ok && limit > 0 && stray > static_cast<float>(limit) - 0.5F) {
      found.status = Status::edge;
    }
    Measurement& held = measurements[index];
    if (trials[index].first || sites[index].standing != Status::ok) {
      trials[index].first = false;
      verdicts[index] = Verdict::rejected;
      held = found;
      return stand_down(index);
    }
    // Continuity decides between matches that are about as good.
    const bool better =
        is_accepted(index)
            ? found.status == Status::ok && 1 - found.zncc < 1.5F * (1 - held.zncc) + 0.01F
            : found.status == Status::ok || found.status == Status::edge ||
                  held.status != Status::ok;
    if (better) held = found;
    stand_down(index);
  }

  TIEPOINT_HD void report(int index, Status failure) const {
    report(index, Measurement{.status = failure});
  }
};

}  // namespace tiepoint::tracking
