#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/fail.h"
#include "plot/axes.h"
#include "tiepoint/align_files.h"

namespace tiepoint {
namespace {

struct Curve {
  std::string label;
  Colour colour;
  std::vector<Point> values;  // Against the frame's number.
};

void draw_panel(Canvas& canvas, const Box& frame, std::span<const Curve> curves,
                const Alignments& alignments, const std::string& x_label,
                const std::string& y_label) {
  double low = 0;
  double high = 0;
  for (const Curve& curve : curves) {
    for (const Point value : curve.values) {
      low = std::min(low, value.y);
      high = std::max(high, value.y);
    }
  }
  const double room = std::max(0.08 * (high - low), 0.01);
  const auto frames = static_cast<double>(alignments.frames.size());
  const Axes axes{frame, {-0.5, high + room, std::max(frames, 1.0) - 0.5, low - room}};
  for (const Alignment& alignment : alignments.frames) {
    if (alignment.status == Status::ok) continue;
    const double x = axes.at({1.0 * alignment.frame, 0}).x;
    canvas.line({x, frame.top}, {x, frame.bottom}, {kLostColour, 2});
  }
  double legend = frame.left;
  for (const Curve& curve : curves) {
    std::vector<Point> places(curve.values.size());
    std::ranges::transform(curve.values, places.begin(),
                           [&](Point value) { return axes.at(value); });
    canvas.line(places, {curve.colour, 1.5});
    for (std::size_t i = 0; frames < 200 && i < places.size(); ++i)
      canvas.disc(places[i], 3, curve.colour);
    if (curve.label.empty()) continue;
    canvas.line({legend, frame.top - 14}, {legend + 24, frame.top - 14}, {curve.colour, 3});
    canvas.text(curve.label, {legend + 30, frame.top - 14}, {.anchor = 0});
    legend += 120;
  }
  axes.draw(canvas, x_label, y_label);
}

}  // namespace

Image plot_drift(const Alignments& alignments) {
  std::array shifts = {Curve{"u (right)", {0, 0.45F, 0.7F}}, Curve{"v (down)", {0.9F, 0.6F, 0}}};
  Curve turn{"", {0, 0.6F, 0.45F}};
  const Point centre{(alignments.width - 1) / 2.0, (alignments.height - 1) / 2.0};
  for (const Alignment& alignment : alignments.frames) {
    if (alignment.status != Status::ok) continue;
    const double frame = alignment.frame;
    const auto& h = alignment.transform.h;
    shifts[0].values.push_back({frame, alignment.transform(centre).x - centre.x});
    shifts[1].values.push_back({frame, alignment.transform(centre).y - centre.y});
    turn.values.push_back({frame, std::atan2(h[3] - h[1], h[0] + h[4]) * 180 / std::numbers::pi});
  }
  const std::size_t failed = alignments.frames.size() - turn.values.size();
  Canvas canvas(1000, 720);
  canvas.text(fmt::format("Drift of {} frames{}", alignments.frames.size(),
                          failed > 0 ? fmt::format(", {} failed (red)", failed) : ""),
              {530, 24}, {.size = 18});
  draw_panel(canvas, {100, 70, 960, 400}, shifts, alignments, "", "shift of the centre (px)");
  draw_panel(canvas, {100, 450, 960, 650}, {&turn, 1}, alignments, "frame", "rotation (degrees)");
  return canvas.image();
}

}  // namespace tiepoint
