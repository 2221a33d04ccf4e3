#include <algorithm>

#include "core/fail.h"
#include "plot/figure.h"
#include "tiepoint/align_files.h"

namespace tiepoint {
namespace {

// More lines would hide the images.
constexpr std::size_t kMostLines = 150;
constexpr Colour kInlierColour{0.1F, 0.85F, 0.95F};

ImageView view_or_blank(const Image& image, const Matches& matches, Point PointPair::* side) {
  if (!image.empty()) return image.view();
  constexpr double kLargest = 1 << 15;
  Point far{15, 15};
  for (const PointPair& pair : matches.pairs) {
    far = {std::clamp((pair.*side).x, far.x, kLargest - 2),
           std::clamp((pair.*side).y, far.y, kLargest - 2)};
  }
  static constexpr std::uint8_t kGrey = 0;
  return {
      .data = &kGrey, .width = static_cast<int>(far.x) + 2, .height = static_cast<int>(far.y) + 2};
}

}  // namespace

Image plot_matches(const Image& first, const Image& second, const Matches& matches) {
  const std::size_t count = matches.pairs.size();
  const std::array images = {view_or_blank(first, matches, &PointPair::from),
                             view_or_blank(second, matches, &PointPair::to)};
  std::string title = fmt::format("{} matches", count);
  if (matches.fit) title += fmt::format(", {} inliers", matches.fit->inliers);
  Figure figure(images, title, false);
  Canvas& canvas = figure.canvas();

  const std::size_t step = count / kMostLines + 1;
  for (std::size_t i = 0; i < count; ++i) {
    const bool inlier = !matches.fit || matches.fit->inlier[i] != 0;
    const Colour colour = inlier ? kInlierColour : kLostColour;
    const Point from = figure.axes(0).at(matches.pairs[i].from);
    const Point to = figure.axes(1).at(matches.pairs[i].to);
    for (const Point end : {from, to}) canvas.disc(end, 1.6, colour);
    if (i % step == 0) canvas.line(from, to, {{colour.red, colour.green, colour.blue, 0.6F}});
  }
  figure.add_caption(fmt::format("{}{}",
                                 step > 1 ? fmt::format("One match in {} has a line. ", step) : "",
                                 matches.fit ? "Outliers are red." : ""));
  return canvas.image();
}

}  // namespace tiepoint
