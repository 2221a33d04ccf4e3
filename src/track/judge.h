// Deciding which measurements to believe.
//
// A match stands alone if chance could not have produced it among all the points. A lesser one, as
// in heavy noise or in a small subset, stands if neighbours whose subsets hold other pixels have
// found the same motion: their evidence adds up.
#pragma once

#include <algorithm>
#include <cmath>

#include "track/field.h"

namespace tiepoint::tracking {

// Beyond this, an error of a whole pixel is no longer rare.
inline constexpr float kLargestSigma = 0.27F;

struct Judge {
  // What an unrelated subset reaches after the solver has done its best.
  static constexpr float kChanceEvidence = 4;
  Field field;

  TIEPOINT_HD void operator()(int index) const {
    if (index == 0) *field.tally = {};
    if (field.verdicts[index] == Verdict::confirmed) return;
    const Measurement own = field.measurements[index];
    field.verdicts[index] = is_usable(own) ? verdict(index, own) : Verdict::rejected;
  }

  static TIEPOINT_HD bool is_usable(const Measurement& measurement) {
    return measurement.status == Status::ok && measurement.sigma < kLargestSigma;
  }

  // How far two measurements are from lying on one smooth field, over what their errors allow.
  [[nodiscard]] TIEPOINT_HD float squared_gap(const Measurement& own, const Measurement& other,
                                              const Neighbour& neighbour) const {
    // They meet half-way, unless the point's own gradients are what is in doubt.
    const float own_share = own.lopsided ? 0 : 0.5F;
    const LocalMotion here = own.motion.at(neighbour.dx * own_share, neighbour.dy * own_share);
    const LocalMotion there =
        other.motion.at(neighbour.dx * (own_share - 1), neighbour.dy * (own_share - 1));
    const float distance = std::max(std::abs(neighbour.dx), std::abs(neighbour.dy));
    // `ncc` measures no gradients, so any strain counts as disagreement.
    const float tolerance = 0.4F + 3 * (2 * own_share * own.sigma + other.sigma) +
                            distance * (field.refines ? 0.01F : 0.06F);
    return (square(here.u - there.u) + square(here.v - there.v)) / square(tolerance);
  }

  [[nodiscard]] TIEPOINT_HD Verdict verdict(int index, const Measurement& own) const {
    float support = 0;
    float least_residual = own.residual;
    int agreeing = 0;
    int objecting = 0;
    int around = 0;
    // Without branches, so that a GPU has all the neighbours' loads in flight at once.
    int last = index;
    TIEPOINT_UNROLL
    for (int which = 0; which < Field::kFarNeighbours; ++which) {
      const Neighbour neighbour = field.neighbour(index, which);
      const Measurement other = field.measurements[neighbour.index];
      const float distance = std::max(std::abs(neighbour.dx), std::abs(neighbour.dy));
      const bool counts =
          neighbour.index != last && 2 * distance >= static_cast<float>(field.subset);
      last = neighbour.index;
      const bool usable = counts && is_usable(other) && !other.lopsided;
      const float gap = squared_gap(own, other, neighbour);
      // Those without texture, masked or out of view had no chance to agree.
      around += counts && other.status != Status::flat && other.status != Status::invalid &&
                        other.status != Status::edge
                    ? 1
                    : 0;
      agreeing += usable && gap < 1 ? 1 : 0;
      support += usable && gap < 1 ? std::max(other.evidence - kChanceEvidence, 0.0F) : 0;
      objecting += usable && gap > 4 && other.evidence > field.needed_evidence / 2 ? 1 : 0;
      const bool sound = usable && other.evidence > field.needed_evidence;
      least_residual = std::min(least_residual, sound ? other.residual : own.residual);
    }
    // A subset across a crack or an edge fits far worse than its neighbours, and its centre may
    // belong to either side.
    const bool torn = own.residual > 6 * least_residual && own.zncc < 0.98F && own.misfit > 0.2F;
    const bool repeats = field.courses[index].repeats;
    // A match that is alone among neighbours who had their chance needs far more.
    const float needed = field.needed_evidence * (agreeing == 0 && around > 1 ? 3.0F : 1.0F);
    const bool certain =
        own.evidence > needed && own.zncc > 0.6F && !own.rivalled && !own.lopsided && !repeats;
    const bool supported = agreeing >= (repeats ? 2 : 1) && own.evidence > kChanceEvidence / 2 &&
                           own.evidence + support > field.needed_evidence + kChanceEvidence;
    if (torn || !(certain || supported)) return Verdict::rejected;
    const bool contradicted = repeats ? objecting > 1 : objecting > agreeing;
    return contradicted ? Verdict::contradicted : Verdict::confirmed;
  }
};

}  // namespace tiepoint::tracking
