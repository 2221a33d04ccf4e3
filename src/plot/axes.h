// The part of a canvas that shows data, with its ticks and labels.
#pragma once

#include <string>
#include <vector>

#include "plot/canvas.h"

namespace tiepoint {

struct Tick {
  double value;
  std::string label;
};

// At most about `count` round values from `low` to `high`, which must be larger.
std::vector<Tick> round_ticks(double low, double high, double count);

struct Axes {
  Box frame;  // On the canvas.
  Box data;   // What its sides stand for. For y to point up, `top` is the larger.

  [[nodiscard]] Point at(Point value) const {
    return {frame.left + (value.x - data.left) * frame.width() / data.width(),
            frame.top + (value.y - data.top) * frame.height() / data.height()};
  }

  // An empty `y_label` also leaves out that axis's numbers, for a panel beside another.
  void draw(Canvas& canvas, const std::string& x_label, const std::string& y_label) const;
};

}  // namespace tiepoint
