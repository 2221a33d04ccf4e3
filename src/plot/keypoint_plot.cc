#include <cmath>

#include "core/fail.h"
#include "plot/figure.h"
#include "tiepoint/plot.h"

namespace tiepoint {

Image plot_keypoints(const ImageView& background, std::span<const Keypoint> keypoints) {
  // More would hide the image.
  constexpr std::size_t kMostDrawn = 5000;
  constexpr Pen kPen{{1, 0.85F, 0.1F, 0.85F}, 1};
  Figure figure({&background, 1}, fmt::format("{} keypoints", keypoints.size()),
                /*with_colour_bar=*/false);
  figure.add_caption(fmt::format("{} radius is twice its scale, and its line gives the angle.",
                                 keypoints.size() > kMostDrawn
                                     ? fmt::format("The first {} are drawn. A circle's", kMostDrawn)
                                     : "A circle's"));
  Canvas& canvas = figure.canvas();
  canvas.clip(figure.axes().frame);
  for (const Keypoint& keypoint : keypoints.first(std::min(keypoints.size(), kMostDrawn))) {
    const Point centre = figure.axes().at({keypoint.x, keypoint.y});
    const double radius = 2 * keypoint.scale * figure.zoom();
    canvas.circle(centre, radius, kPen);
    canvas.line(centre,
                {centre.x + radius * std::cos(keypoint.angle),
                 centre.y + radius * std::sin(keypoint.angle)},
                kPen);
  }
  return canvas.image();
}

}  // namespace tiepoint
