// One correction of the transform from all tiles together, and the evidence for the result.
#pragma once

#include <algorithm>
#include <cmath>

#include "align/tiles.h"
#include "core/team.h"

namespace tiepoint::alignment {

// Lengths are in the pixels of the tiles' level.
struct TileFit {
  // To be applied before the transform that the tiles were measured through.
  Transform correction;
  // Tiles that match and move with the rest.
  int agreeing = 0;
  // Tiles with structure in one image that the other does not show there. Tiles of noise alone
  // are neither.
  int contradicting = 0;
  // These are over the agreeing tiles.
  double total_zncc = 0;
  double step = 0;         // How far the correction moves them.
  double rms = 0;          // How far they still are from where it puts them.
  double uncertainty = 0;  // Of the transform.
  // How much less firmly they hold the loosest direction than the firmest: 0 for stripes.
  double isotropy = 0;
};

struct FitTiles {
  const TileMotion* tiles;
  int count;
  Model model;
  Point centre;
  // Structure with less than this share of the agreeing tiles' energy may be noise that is not
  // white.
  double faint_share;
  TileFit* result;

  // What has been settled so far.
  struct Consensus {
    Transform correction;
    double cutoff = kInfinity;
    // Where a specimen changes, a dim tile differs less than a bright one but knows no better how
    // the whole has moved. So no tile is credited with less than the mean variance.
    double least_variance = 0;

    [[nodiscard]] TIEPOINT_HD Observation observe(const TileMotion& tile) const {
      const Observation& seen = tile.seen;
      const double share = tile.variance() < least_variance ? tile.variance() / least_variance : 1;
      return {seen.pair, share * seen.xx, share * seen.xy, share * seen.yy};
    }

    [[nodiscard]] TIEPOINT_HD double misfit(const TileMotion& tile) const {
      const auto& [from, to] = tile.seen.pair;
      const Point moved = correction(from);
      return observe(tile).misfit(to.x - moved.x, to.y - moved.y);
    }

    [[nodiscard]] TIEPOINT_HD bool includes(const TileMotion& tile) const {
      return tile.seen.xx > 0 && tile.zncc > 0.6F * tile.expected && tile.zncc > 4 * tile.chance &&
             misfit(tile) < square(cutoff);
    }
  };

  template <class Team>
  [[nodiscard]] TIEPOINT_HD Consensus find_consensus(const Team& team) const {
    constexpr int kSteps = 16;
    // In standard deviations. No tile can be off by more than the root of its number of pixels.
    const Cutoffs cutoffs = {kLargestTile, 6, kLargestTile};
    Consensus found;
    // Tiles that move otherwise raise the mean variance, until they have been found.
    for (int pass = 0; pass < 3; ++pass) {
      const auto [n, variances] = team.template sum<double, 2>(count, [&](int index, auto& totals) {
        if (!found.includes(tiles[index])) return;
        totals[0] += 1;
        totals[1] += tiles[index].variance();
      });
      if (n == 0 || (pass > 0 && variances > 0.7 * n * found.least_variance)) break;
      found.least_variance = variances / n;
      found.cutoff = refine_robustly(
          team, count, [&](int index) { return found.observe(tiles[index]); }, model, centre,
          cutoffs, kSteps, found.correction);
    }
    return found;
  }

  // `energy` and `frame_contrast` are those of a typical agreeing tile.
  [[nodiscard]] TIEPOINT_HD bool contradicts(const TileMotion& tile, double energy,
                                             double frame_contrast) const {
    constexpr float kStructured = 0.3F;
    if (tile.structure > kStructured && tile.energy > faint_share * energy) {
      return tile.zncc < 0.5F * tile.expected;
    }
    return tile.frame_structure > kStructured && tile.frame_contrast > 0.5 * frame_contrast &&
           tile.zncc < kStructured * tile.frame_structure;
  }

  template <class Team>
  TIEPOINT_HD void operator()(const Team& team, int /*index*/) const {
    const Consensus found = find_consensus(team);
    using Totals = std::array<double, 10>;
    const auto [n, zncc, log_energy, log_contrast, information, misfits, moves, xx, xy, yy] =
        team.template sum<double, 10>(count, [&](int index, Totals& totals) {
          const TileMotion& tile = tiles[index];
          if (!found.includes(tile)) return;
          const Observation seen = found.observe(tile);
          const Totals terms = {1,
                                tile.zncc,
                                std::log(tile.energy),
                                std::log(tile.frame_contrast),
                                (seen.xx + seen.yy) / 2,
                                found.misfit(tile),
                                squared_distance(found.correction(seen.pair.from), seen.pair.from),
                                tile.grip_xx,
                                tile.grip_xy,
                                tile.grip_yy};
          TIEPOINT_UNROLL
          for (int k = 0; k < 10; ++k) totals[k] += terms[k];
        });
    TileFit fit{.correction = found.correction, .agreeing = static_cast<int>(n)};
    if (n > 0) {
      const double energy = std::exp(log_energy / n);
      const double frame_contrast = std::exp(log_contrast / n);
      fit.contradicting = team.template sum<int, 1>(count, [&](int index, auto& total) {
        total[0] += contradicts(tiles[index], energy, frame_contrast) ? 1 : 0;
      })[0];
      fit.total_zncc = zncc;
      fit.step = std::sqrt(moves / n);
      fit.rms = std::sqrt(misfits / information);
      fit.uncertainty =
          std::sqrt(parameter_count(model) * std::max(misfits / (2 * n), 1.0) / information);
      const double spread = std::sqrt(square(xx - yy) + 4 * square(xy));
      fit.isotropy = (xx + yy - spread) / (xx + yy + spread);
    }
    team.each(1, [&](int) { *result = fit; });
  }
};

}  // namespace tiepoint::alignment
