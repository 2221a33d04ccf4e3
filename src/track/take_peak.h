// From a point's correlation peak to its result, or to the solver's start.
#pragma once

#include <algorithm>
#include <cmath>

#include "correlate/peak.h"
#include "track/evidence.h"
#include "track/field.h"

namespace tiepoint::tracking {

// The mean of the variances of u and v at the top of a peak of curvature B and height z. Noise
// tilts the surface with a variance of (2 (1 - z) B + 3/16 (1 - z)^2) / pixels: first where it
// meets the other image's texture, then where it meets the other image's noise. Even without noise
// the pixels that enter and leave the window make the peak lopsided, the more so in small subsets.
TIEPOINT_HD float peak_variance(const correlate::Summit& top, const Site& site, float mismatch,
                                int side) {
  const float determinant = top.bend_xx * top.bend_yy - square(top.bend_xy);
  // The highest of noisy scores also looks sharper than the texture allows.
  const float bend = (top.bend_xx + top.bend_yy) / 2;
  const float flatter = mismatch > 0.1F && bend < 0.1F ? std::max(bend / site.bend, 1.0F) : 1;
  const float inverse = flatter * bend / determinant;
  const float inverse_squared = 2 * square(inverse) - square(flatter) / determinant;
  const auto length = static_cast<float>(side);
  const float lopsided = 0.9F * std::sqrt(inverse) / length;
  return (2 * mismatch * inverse + 0.1875F * square(mismatch) * inverse_squared + lopsided) /
         square(length);
}

struct TakePeak {
  Field field;

  TIEPOINT_HD void operator()(int index) const {
    Trial& trial = field.trials[index];
    if (!trial.due) return;
    const Site& site = field.sites[index];
    const int range = trial.range;
    const correlate::Search& search = field.searches[site.reference * field.count + index];
    // The solver also measures masked subsets for `ncc`: it alone leaves their pixels out in full.
    const bool refined = field.refines || site.masked;
    if (search.columns == 0 || search.rows == 0) {
      if (!refined) field.report(index, Status::edge);
      return;
    }
    const correlate::Peak peak = field.peaks[index];
    // The true match may be among the placements that could not be scored.
    const auto fail = [&](Status status) {
      field.report(index, peak.met_invalid ? Status::invalid : status);
    };
    if (peak.status != Status::ok) return fail(peak.status);

    const float u = static_cast<float>(search.left + peak.x - search.pattern_x) + site.base.u;
    const float v = static_cast<float>(search.top + peak.y - search.pattern_y) + site.base.v;
    // The best of several periods is any of them; Review narrows the range.
    trial.too_wide = field.courses[index].repeats() && peak.rival > 0 && range > kNarrowRange;
    if (trial.too_wide) {
      if (range == field.limit) field.courses[index].widest_peak = {u, v};
      return fail(Status::ambiguous);
    }
    const float moved = std::max(std::abs(u - trial.start.u), std::abs(v - trial.start.v));
    const bool at_end = moved >= static_cast<float>(range) - 0.5F;
    if (at_end && range == field.limit) return fail(Status::edge);
    float all = 0;
    for (const float score : peak.around) all += score;
    const bool complete = std::abs(all) < kInfinity;
    const correlate::Summit top =
        complete ? correlate::fit_summit(peak.around) : correlate::Summit{};
    const float mismatch = mismatch_of(correlate::crest(peak.around));
    trial.rivalled = 1 - peak.rival < 1.5F * mismatch + 0.02F;
    trial.start.u = u + (top.found ? top.x : 0);
    trial.start.v = v + (top.found ? top.y : 0);
    if (refined) return;

    // A peak at the end of a narrow range only says that the start was wrong.
    if (!complete) return fail(at_end ? Status::weak : Status::edge);
    if (peak.around[4] < kLeastZncc) return fail(Status::weak);
    if (!top.found) return fail(Status::ambiguous);
    field.report(index, measure(site, trial, peak, top));
  }

  [[nodiscard]] TIEPOINT_HD Measurement measure(const Site& site, const Trial& trial,
                                                const correlate::Peak& peak,
                                                const correlate::Summit& top) const {
    const float mismatch = std::max(1 - top.height, 0.0F);
    // The fit can overshoot 1, so it is trusted to close only so much of the gap.
    const float safe_mismatch = std::max(mismatch, 0.3F * mismatch_of(peak.around[4]));
    return {.motion = trial.start,
            .zncc = peak.around[4],
            .mismatch = mismatch_of(top.height),
            .sigma = std::sqrt(peak_variance(top, site, mismatch, field.subset)),
            .evidence = evidence_of(1 - safe_mismatch, site.samples,
                                    static_cast<float>(square(field.subset)), 2),
            .residual = 2 * safe_mismatch * site.variance,
            .misfit = 4 * mismatch / (top.bend_xx + top.bend_yy),
            .status = Status::ok,
            .rivalled = trial.rivalled};
  }
};

}  // namespace tiepoint::tracking
