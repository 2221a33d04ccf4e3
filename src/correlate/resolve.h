#pragma once

#include <algorithm>
#include <cmath>

#include "correlate/search.h"

namespace tiepoint::correlate {

// Replaces each kUnresolved by the score from the definition, in double precision. The rounding
// error of the fast kernels grows with the contrast of a whole tile, so it can swamp a window of
// faint texture beside a bright one. An item is a run of scores in one row of a surface.
struct ResolveScores {
  static constexpr int kRun = 16;
  Batch batch;
  float* surfaces;

  [[nodiscard]] TIEPOINT_HD int runs_per_row() const { return ceil_div(batch.shape.columns, kRun); }

  TIEPOINT_HD void operator()(int index) const {
    const int line = index / runs_per_row();
    const int first = index % runs_per_row() * kRun;
    const Search search = batch.searches[line / batch.shape.rows];
    const int y = line % batch.shape.rows;
    if (y >= search.rows) return;
    float* scores = surfaces + std::ptrdiff_t{line} * batch.shape.columns;
    for (int x = first; x < std::min(first + kRun, search.columns); ++x) {
      if (scores[x] == kUnresolved) scores[x] = score(search, search.left + x, search.top + y);
    }
  }

  [[nodiscard]] TIEPOINT_HD float score(const Search& search, int left, int top) const {
    const double level = batch.image.floats.at(left, top);
    double pattern_level = kNan;
    double valid = 0, t = 0, tt = 0, tw = 0;  // Sums where the template is valid.
    double w = 0, ww = 0, w_valid = 0;
    for (int y = 0; y < batch.shape.height; ++y) {
      const float* pattern = &batch.patterns.floats.at(search.pattern_x, search.pattern_y + y);
      const float* window = &batch.image.floats.at(left, top + y);
      for (int x = 0; x < batch.shape.width; ++x) {
        const double b = window[x] - level;
        w += b;
        ww += b * b;
        if (std::isnan(pattern[x])) continue;
        if (valid == 0) pattern_level = pattern[x];
        const double a = pattern[x] - pattern_level;
        valid += 1;
        t += a;
        tt += a * a;
        tw += a * b;
        w_valid += b;
      }
    }
    const double pixels = static_cast<double>(batch.shape.width) * batch.shape.height;
    const double norms = (tt - t * t / valid) * (ww - w * w / pixels);
    if (!(norms > 0)) return 0;
    return static_cast<float>(std::clamp((tw - t * w_valid / valid) / std::sqrt(norms), -1.0, 1.0));
  }
};

}  // namespace tiepoint::correlate
