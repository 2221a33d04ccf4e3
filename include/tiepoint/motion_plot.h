// A picture of block motion.
#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "tiepoint/frames.h"
#include "tiepoint/geometry.h"
#include "tiepoint/motion.h"

namespace tiepoint {

// Follows a series, to draw its last field that is no cut as arrows over the field's frame.
class MotionPlot {
 public:
  explicit MotionPlot(const MotionOptions& options) : distance_(options.distance) {}

  // Takes what tiepoint::motion hands its callback. Frames must own their pixels, in host memory.
  void add(const Frame& frame, std::span<const MotionField> fields);
  // An 8-bit RGB image.
  [[nodiscard]] Image draw() const;

 private:
  struct Arrow {
    Point centre;
    Point shift;
    bool ok;
  };

  void keep(const MotionField& field, const Frame& frame);

  int distance_;
  std::deque<Frame> latest_;
  Frame background_;
  std::string title_ = "No frame has a target";
  bool shows_motion_ = false;
  // In the frame's pixels.
  double spacing_ = 1;
  std::vector<Arrow> arrows_;
};

}  // namespace tiepoint
