#include "plot/figure.h"

#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "image/sample.h"

namespace tiepoint {
namespace {

constexpr double kMostWidth = 1200;
constexpr double kMostHeight = 900;
// A title and a colour bar need this much, however narrow the image.
constexpr double kLeastWidth = 340;
constexpr double kLeastHeight = 240;
constexpr double kGap = 24;
constexpr Box kMargin{.left = 90, .top = 56, .right = 36, .bottom = 92};
constexpr double kColourBarRoom = 124;
constexpr Colour kInvalidColour{0.85F, 0.75F, 0.6F};

std::vector<Axes> lay_out(std::span<const ImageView> images) {
  double width = 0;
  double height = 0;
  for (const ImageView& image : images) {
    check(image);
    if (image.memory != Memory::host) fail<InputError>("an image to draw must be in host memory");
    width += image.width;
    height = std::max<double>(height, image.height);
  }
  const double zoom = std::min(kMostWidth / width, kMostHeight / height);
  double left = kMargin.left + std::floor(std::max(kLeastWidth - zoom * width, 0.0) / 2);
  std::vector<Axes> panels;
  for (const ImageView& image : images) {
    const Box frame{left, kMargin.top, left + std::ceil(zoom * image.width - 1e-6),
                    kMargin.top + std::ceil(zoom * image.height - 1e-6)};
    panels.push_back({frame, {-0.5, -0.5, image.width - 0.5, image.height - 0.5}});
    left = frame.right + kGap;
  }
  return panels;
}

Box extent_of(std::span<const Axes> panels, bool with_colour_bar) {
  Box extent{kMargin.left, kMargin.top, kMargin.left + kLeastWidth,
             kMargin.top + (with_colour_bar ? kLeastHeight : 0)};
  for (const Axes& panel : panels) {
    extent.right = std::max(extent.right, panel.frame.right);
    extent.bottom = std::max(extent.bottom, panel.frame.bottom);
  }
  return extent;
}

// Each cell's mean grey, from at most 4x4 of its pixels, so a huge image takes no longer.
template <class T>
std::vector<float> shrink(const ImageView& image, int columns, int rows) {
  const int taps = std::min((image.width + columns - 1) / columns, 4);
  const auto place = [taps](int cell, int tap, int cells, int pixels) {
    return static_cast<int>((cell + (tap + 0.5) / taps) * pixels / cells);
  };
  std::vector<float> greys;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      float sum = 0;
      for (int tap = 0; tap < taps * taps; ++tap) {
        sum += grey_at<T>(image, place(column, tap % taps, columns, image.width),
                          place(row, tap / taps, rows, image.height));
      }
      greys.push_back(sum / static_cast<float>(taps * taps));
    }
  }
  return greys;
}

void draw_image(Canvas& canvas, const ImageView& image, const Box& frame) {
  const int columns = std::min(image.width, static_cast<int>(frame.width()));
  const int rows = std::min(image.height, static_cast<int>(frame.height()));
  const std::vector<float> greys =
      visit(image.type, [&]<class T>(T) { return shrink<T>(image, columns, rows); });
  const ValueRange range = robust_range(greys);
  std::vector<Colour> colours(greys.size());
  std::ranges::transform(greys, colours.begin(), [&](float grey) {
    const auto level = static_cast<float>(range.share(grey));
    return std::isnan(grey) ? kInvalidColour : Colour{level, level, level};
  });
  canvas.cells(colours, columns, frame);
}

}  // namespace

Figure::Figure(std::span<const ImageView> images, const std::string& title, bool with_colour_bar)
    : panels_(lay_out(images)),
      extent_(extent_of(panels_, with_colour_bar)),
      canvas_(
          static_cast<int>(extent_.right + kMargin.right + (with_colour_bar ? kColourBarRoom : 0)),
          static_cast<int>(extent_.bottom + kMargin.bottom)) {
  canvas_.text(title, {extent_.centre().x, kMargin.top / 2}, {.size = 17});
  for (std::size_t i = 0; i < images.size(); ++i) {
    draw_image(canvas_, images[i], panels_[i].frame);
    panels_[i].draw(canvas_, "x (px)", i == 0 ? "y (px)" : "");
  }
}

void Figure::add_colour_bar(const ValueRange& range, const std::string& label) {
  constexpr double kBarWidth = 20;
  const double left = panels_.back().frame.right + kGap;
  draw_colour_bar(canvas_,
                  {left, extent_.top + kBarWidth, left + kBarWidth, extent_.bottom - kBarWidth},
                  range, label);
}

void Figure::add_caption(const std::string& line) {
  canvas_.text(line, {extent_.centre().x, extent_.bottom + kMargin.bottom - 22}, {.size = 13});
}

}  // namespace tiepoint
