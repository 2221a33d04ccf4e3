// The page that every picture of results shares: a title over images with axes, and a colour bar.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "plot/axes.h"
#include "plot/canvas.h"
#include "plot/colour_scale.h"

namespace tiepoint {

class Figure {
 public:
  // Draws the images, which are in host memory, side by side at one scale and in grey.
  Figure(std::span<const ImageView> images, const std::string& title, bool with_colour_bar);

  Canvas& canvas() { return canvas_; }
  // From an image's pixel coordinates to the canvas.
  [[nodiscard]] const Axes& axes(int image = 0) const { return panels_.at(image); }
  // Canvas pixels for each pixel of an image.
  [[nodiscard]] double zoom() const { return axes().frame.width() / axes().data.width(); }

  void add_colour_bar(const ValueRange& range, const std::string& label);
  // A line below the axes that explains a mark.
  void add_caption(const std::string& line);

 private:
  std::vector<Axes> panels_;
  Box extent_;  // Of all the panels.
  Canvas canvas_;
};

}  // namespace tiepoint
