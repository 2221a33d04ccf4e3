// Robust Gauss-Newton refinement of any model.
//
// A step moves each mapped point (x, y), taken from an origin among them, by a sum of eight fields:
//   (1, 0), (0, 1)        translation
//   (-y, x)               rotation
//   (x, y)                scale
//   (x, -y), (y, x)       stretch and shear
//   x (x, y), y (x, y)    perspective
// Each model uses the first few, so one set of normal equations serves them all.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "fit/minimal.h"

namespace tiepoint {

// A pair with the inverse covariance of its `to`. Zero information leaves it out.
struct Observation {
  PointPair pair;
  double xx = 1;
  double xy = 0;
  double yy = 1;

  // The squared Mahalanobis length of a displacement.
  [[nodiscard]] TIEPOINT_HD double misfit(double dx, double dy) const {
    return xx * dx * dx + 2 * xy * dx * dy + yy * dy * dy;
  }
};

inline constexpr int kFields = 8;
using FieldAmounts = std::array<double, kFields>;

// Tukey's cutoff as a multiple of the residuals' scale: 95% efficient for Gaussian errors.
inline constexpr double kCutoffInScales = 4.6;

// The range of that cutoff, which follows the scale from `first` on. What is beyond `most` does not
// count towards the scale either.
struct Cutoffs {
  double first = 0;
  double least = 0;
  double most = 0;
};

// The lower triangle of the matrix by rows, the right-hand side, the number of observations, and
// the sum of m / (m + s^2) over their misfits m. The scale s is where that is half their number, so
// like a median it ignores a large minority.
struct NormalEquations {
  static constexpr int kRight = kFields * (kFields + 1) / 2;
  static constexpr int kCount = kRight + kFields;
  static constexpr int kLoss = kCount + 1;
  static constexpr int kSize = kLoss + 1;
  using Sums = std::array<double, kSize>;

  TIEPOINT_HD static constexpr int at(int row, int column) { return row * (row + 1) / 2 + column; }

  // Adds an observation with Tukey's biweight, which falls to zero at a misfit of cutoff^2.
  TIEPOINT_HD static void add(const Observation& seen, const Transform& map, Point origin,
                              double cutoff, double most, int fields, Sums& sums) {
    const Point mapped = map(seen.pair.from);
    const double dx = seen.pair.to.x - mapped.x;
    const double dy = seen.pair.to.y - mapped.y;
    const double misfit = seen.misfit(dx, dy);
    if (!(misfit < square(most) && seen.xx + seen.yy > 0)) return;
    sums[kCount] += 1;
    sums[kLoss] += misfit / (misfit + square(cutoff / kCutoffInScales));
    if (misfit >= square(cutoff)) return;
    const double weight = square(1 - misfit / square(cutoff));
    const double x = mapped.x - origin.x;
    const double y = mapped.y - origin.y;
    const FieldAmounts along_x = {1, 0, -y, x, x, y, x * x, x * y};
    const FieldAmounts along_y = {0, 1, x, y, -y, x, x * y, y * y};
    TIEPOINT_UNROLL
    for (int row = 0; row < kFields; ++row) {
      if (row >= fields) continue;
      const double pull_x = weight * (seen.xx * along_x[row] + seen.xy * along_y[row]);
      const double pull_y = weight * (seen.xy * along_x[row] + seen.yy * along_y[row]);
      TIEPOINT_UNROLL
      for (int column = 0; column <= row; ++column) {
        sums[at(row, column)] += pull_x * along_x[column] + pull_y * along_y[column];
      }
      sums[kRight + row] += pull_x * dx + pull_y * dy;
    }
  }

  // Eliminates in place. False if the observations leave some field free.
  TIEPOINT_HD static bool solve(Sums& sums, int fields, FieldAmounts& amounts) {
    constexpr double kLeastPivot = 1e-12;
    FieldAmounts diagonal{};
    TIEPOINT_UNROLL
    for (int i = 0; i < kFields; ++i) diagonal[i] = sums[at(i, i)];
    TIEPOINT_UNROLL
    for (int pivot = 0; pivot < kFields; ++pivot) {
      if (pivot >= fields) continue;
      if (!(sums[at(pivot, pivot)] > kLeastPivot * diagonal[pivot])) return false;
      diagonal[pivot] = 1 / sums[at(pivot, pivot)];
      TIEPOINT_UNROLL
      for (int row = pivot + 1; row < kFields; ++row) {
        const double factor = sums[at(row, pivot)] * diagonal[pivot];
        TIEPOINT_UNROLL
        for (int column = pivot + 1; column <= row; ++column) {
          sums[at(row, column)] -= factor * sums[at(column, pivot)];
        }
        sums[kRight + row] -= factor * sums[kRight + pivot];
      }
    }
    TIEPOINT_UNROLL
    for (int row = kFields - 1; row >= 0; --row) {
      double rest = sums[kRight + row];
      TIEPOINT_UNROLL
      for (int later = row + 1; later < kFields; ++later) {
        rest -= sums[at(later, row)] * amounts[later];
      }
      amounts[row] = rest * diagonal[row];
    }
    return true;
  }
};

// The transform that follows these amounts of the fields to first order and stays in its model.
TIEPOINT_HD Transform step_about(Point origin, const FieldAmounts& amounts) {
  const auto& [u, v, turn, grow, stretch, shear, tilt_x, tilt_y] = amounts;
  const double scale = (1 + grow) / std::sqrt(1 + turn * turn);
  const Transform step{{scale + stretch, shear - scale * turn, u, shear + scale * turn,
                        scale - stretch, v, -tilt_x, -tilt_y, 1}};
  return Transform::shift(origin.x, origin.y) * step * Transform::shift(-origin.x, -origin.y);
}

// Refines `map` on observe(0), ..., observe(count - 1) and returns the last cutoff, or 0 if the
// observations do not fix the model.
template <class Team, class Observe>
TIEPOINT_HD double refine_robustly(const Team& team, int count, const Observe& observe, Model model,
                                   Point origin, const Cutoffs& cutoffs, int max_steps,
                                   Transform& map) {
  using Equations = NormalEquations;
  const int fields = parameter_count(model);
  double cutoff = cutoffs.first;
  for (int step = 0; step < max_steps; ++step) {
    auto sums =
        team.template sum<double, Equations::kSize>(count, [&](int index, Equations::Sums& totals) {
          Equations::add(observe(index), map, origin, cutoff, cutoffs.most, fields, totals);
        });
    FieldAmounts amounts{};
    if (!Equations::solve(sums, fields, amounts)) return 0;
    map = step_about(origin, amounts) * map;

    // After elimination, the misfit that the step removes is the sum of right^2 / pivot.
    double removed = 0;
    TIEPOINT_UNROLL
    for (int i = 0; i < kFields; ++i) {
      if (i < fields) removed += square(sums[Equations::kRight + i]) / sums[Equations::at(i, i)];
    }
    // Exact for misfits that are all equal.
    const double loss = std::min(sums[Equations::kLoss] / sums[Equations::kCount], 0.8);
    const double next =
        std::clamp(cutoff * std::sqrt(loss / (1 - loss)), cutoffs.least, cutoffs.most);
    // Settled: the step was a tenth of the result's own uncertainty.
    const bool settled = removed <= square(0.1 * cutoff / kCutoffInScales);
    if (settled && next > 0.95 * cutoff && next < 1.05 * cutoff) break;
    cutoff = next;
  }
  return cutoff;
}

}  // namespace tiepoint
