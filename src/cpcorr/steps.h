// cpcorr's work around the correlator, which scores a template over its zero-padded window.
//
// Those scores are good to 1e-4. That could pick another of two nearly equal peaks, or round an
// offset the other way, so every score that decides anything is found again in double precision.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "correlate/search.h"
#include "tiepoint/geometry.h"

namespace tiepoint::control_points {

// The top-left pixels of a template in the moving image and of a window in the fixed one.
struct Pair {
  int pattern_x, pattern_y;
  int window_x, window_y;
};

struct Match {
  Point offset;  // Of the peak from the middle of the surface.
  float zncc;
  Status status;
};

struct Sizes {
  int half;  // C

  [[nodiscard]] TIEPOINT_HD int pattern() const { return 2 * half + 1; }
  [[nodiscard]] TIEPOINT_HD int window() const { return 4 * half + 1; }
  [[nodiscard]] TIEPOINT_HD int padding() const { return 2 * half; }
  [[nodiscard]] TIEPOINT_HD int surface() const { return 6 * half + 1; }
};

// Adds a channel to the sum of those before it. The last turns the sum into the mean.
struct AddChannel {
  Plane<const float> channel;
  Plane<float> sum;
  bool is_last;
  bool rounds;

  TIEPOINT_HD void operator()(int index) const {
    float& value = sum.at(index % sum.width, index / sum.width);
    value += channel.at(index % sum.width, index / sum.width);
    if (is_last) value = rounds ? std::round(value / 3) : value / 3;
  }
};

// Copies windows into the mosaic: a column of them, with zeros between and beside. An item is one
// row of a window.
struct PlaceWindows {
  Sizes sizes;
  const Pair* pairs;
  Plane<const float> fixed;
  Plane<float> mosaic;
  correlate::Search* searches;

  TIEPOINT_HD void operator()(int index) const {
    const int point = index / sizes.window();
    const int row = index % sizes.window();
    const Pair pair = pairs[point];
    const int top = point * sizes.surface();
    const float* from = &fixed.at(pair.window_x, pair.window_y + row);
    float* to = &mosaic.at(sizes.padding(), top + sizes.padding() + row);
    for (int x = 0; x < sizes.window(); ++x) to[x] = from[x];
    if (row > 0) return;
    searches[point] = {pair.pattern_x, pair.pattern_y, 0, top, sizes.surface(), sizes.surface()};
  }
};

// The largest size of a score in each row of the surfaces; NaN if the row holds one.
struct RowHeights {
  int side;
  const float* surfaces;
  float* heights;

  TIEPOINT_HD void operator()(int index) const {
    const float* scores = surfaces + std::ptrdiff_t{index} * side;
    std::int32_t highest = 0;  // Without their signs, floats are ordered as their bits.
    for (int x = 0; x < side; ++x) {
      highest = std::max(highest, std::bit_cast<std::int32_t>(scores[x]) & INT32_MAX);
    }
    heights[index] = std::bit_cast<float>(highest);
  }
};

// A placement's score from the definition: 0 if either side is flat, NaN if either is invalid.
TIEPOINT_HD double exact_score(const correlate::Batch& batch, int point, int x, int y) {
  const correlate::Search search = batch.searches[point];
  const float* pattern = &batch.patterns.floats.at(search.pattern_x, search.pattern_y);
  const float* window = &batch.image.floats.at(search.left + x, search.top + y);
  const double pattern_level = *pattern;
  const double window_level = *window;
  double t = 0, tt = 0, w = 0, ww = 0, tw = 0;
  for (int row = 0; row < batch.shape.height; ++row) {
    for (int column = 0; column < batch.shape.width; ++column) {
      const double a = pattern[column] - pattern_level;
      const double b = window[column] - window_level;
      t += a;
      tt += a * a;
      w += b;
      ww += b * b;
      tw += a * b;
    }
    pattern += batch.patterns.floats.stride;
    window += batch.image.floats.stride;
  }
  const double count = batch.shape.width * batch.shape.height;
  const double norms = (count * tt - t * t) * (count * ww - w * w);
  return norms <= 0 ? 0 : (count * tw - t * w) / std::sqrt(norms);
}

struct Summit {
  int x, y;
  double around[9];  // The exact scores centred on it, by rows.
  Status status;
};

// The placement whose score is largest in size; of equal ones, the first going down the columns.
struct FindSummits {
  static constexpr float kNearTie = 2.5e-4F;
  correlate::Batch batch;
  const float* surfaces;
  const float* row_heights;
  Summit* summits;

  TIEPOINT_HD void operator()(int point) const {
    const int side = batch.shape.rows;
    const float* heights = row_heights + std::ptrdiff_t{point} * side;
    Summit& summit = summits[point];
    summit.x = summit.y = -1;
    summit.status = Status::ok;
    float highest = 0;
    for (int y = 0; y < side; ++y) {
      if (std::isnan(heights[y])) summit.status = Status::invalid;
      highest = std::max(highest, heights[y]);
    }
    if (summit.status != Status::ok) return;
    if (highest == 0) {
      summit.status = std::isnan(exact_score(batch, point, 0, 0)) ? Status::invalid : Status::flat;
      return;
    }
    double best = -1;  // Found only once there is a rival.
    for (int y = 0; y < side; ++y) {
      if (heights[y] < highest - kNearTie) continue;
      const float* scores = surfaces + (std::ptrdiff_t{point} * side + y) * side;
      for (int x = 0; x < side; ++x) {
        if (std::abs(scores[x]) < highest - kNearTie) continue;
        if (summit.x >= 0) {
          if (best < 0) best = std::abs(exact_score(batch, point, summit.x, summit.y));
          const double rival = std::abs(exact_score(batch, point, x, y));
          if (rival < best || (rival == best && x >= summit.x)) continue;
          best = rival;
        }
        summit.x = x;
        summit.y = y;
      }
    }
  }
};

// An item is one of a summit's nine scores. Places beyond the surface repeat its border.
struct ScoreSummits {
  correlate::Batch batch;
  Summit* summits;

  TIEPOINT_HD void operator()(int index) const {
    Summit& summit = summits[index / 9];
    if (summit.status != Status::ok) return;
    const int place = index % 9;
    const int last = batch.shape.rows - 1;
    summit.around[place] =
        exact_score(batch, index / 9, std::clamp(summit.x + place % 3 - 1, 0, last),
                    std::clamp(summit.y + place / 3 - 1, 0, last));
  }
};

// The least-squares fit of a + bx x + by y + xy x y + xx x^2 + yy y^2 to 3 x 3 values.
struct Quadratic {
  double a, bx, by, xy, xx, yy;

  static TIEPOINT_HD Quadratic through(const double* f) {
    const double left = f[0] + f[3] + f[6];
    const double right = f[2] + f[5] + f[8];
    const double top = f[0] + f[1] + f[2];
    const double bottom = f[6] + f[7] + f[8];
    const double total = top + f[3] + f[4] + f[5] + bottom;
    const double xx = (left + right) / 2 - total / 3;
    const double yy = (top + bottom) / 2 - total / 3;
    return {total / 9 - 2 * (xx + yy) / 3,
            (right - left) / 6,
            (bottom - top) / 6,
            (f[0] - f[2] - f[6] + f[8]) / 4,
            xx,
            yy};
  }

  [[nodiscard]] TIEPOINT_HD Point stationary_point() const {
    const double determinant = xy * xy - 4 * xx * yy;
    return {(2 * yy * bx - xy * by) / determinant, (2 * xx * by - xy * bx) / determinant};
  }

  [[nodiscard]] TIEPOINT_HD double at(Point p) const {
    return a + bx * p.x + by * p.y + xy * p.x * p.y + xx * p.x * p.x + yy * p.y * p.y;
  }
};

struct FitSummits {
  static constexpr double kLeastHeight = 0.5;
  Sizes sizes;
  double steps_per_pixel;
  const Summit* summits;
  Match* matches;

  TIEPOINT_HD void operator()(int point) const {
    const Summit& summit = summits[point];
    matches[point] = summit.status == Status::ok ? fit(summit) : Match{{}, kNan, summit.status};
  }

  [[nodiscard]] TIEPOINT_HD Match fit(const Summit& summit) const {
    double height = summit.around[4];
    if (std::isnan(height)) return {{}, kNan, Status::invalid};
    const int middle = 3 * sizes.half;
    Point offset{static_cast<double>(summit.x - middle), static_cast<double>(summit.y - middle)};
    const Quadratic surface = Quadratic::through(summit.around);
    const Point top = surface.stationary_point();
    const bool on_border = std::abs(offset.x) == middle || std::abs(offset.y) == middle;
    if (!on_border && std::abs(top.x) <= 1 && std::abs(top.y) <= 1) {
      const Point rounded{std::round(top.x * steps_per_pixel) / steps_per_pixel,
                          std::round(top.y * steps_per_pixel) / steps_per_pixel};
      height = surface.at(rounded);
      offset = {offset.x + rounded.x, offset.y + rounded.y};
    }
    if (std::abs(height) < kLeastHeight) return {{}, kNan, Status::weak};
    if (std::max(std::abs(offset.x), std::abs(offset.y)) > sizes.half - 1) {
      return {{}, kNan, Status::edge};
    }
    return {offset, static_cast<float>(std::clamp(height, -1.0, 1.0)), Status::ok};
  }
};

}  // namespace tiepoint::control_points
