#include "tiepoint/motion_plot.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/fail.h"
#include "plot/figure.h"

namespace tiepoint {
namespace {

// More would run into each other.
constexpr int kMostArrowsAcross = 64;

void draw_arrow(Canvas& canvas, Point from, Point to, const Colour& colour) {
  const double length = std::hypot(to.x - from.x, to.y - from.y);
  // A dark edge keeps the arrow visible on any grey.
  constexpr Colour kEdge{0, 0, 0, 0.6F};
  if (length < 2) {
    canvas.disc(from, 2, kEdge);
    canvas.disc(from, 1.4, colour);
    return;
  }
  const double head = std::min(length, 5.5) / length;
  const Point back{(from.x - to.x) * head, (from.y - to.y) * head};
  const Point base{to.x + back.x, to.y + back.y};
  const std::array<Point, 3> tip = {{{base.x - 0.45 * back.y, base.y + 0.45 * back.x},
                                     to,
                                     {base.x + 0.45 * back.y, base.y - 0.45 * back.x}}};
  canvas.line(from, base, {kEdge, 2.6});
  canvas.line(tip, {kEdge, 1.2});
  canvas.line(from, base, {colour, 1.5});
  canvas.polygon(tip, colour);
}

}  // namespace

void MotionPlot::add(const Frame& frame, std::span<const MotionField> fields) {
  if (background_.pixels.data == nullptr) background_ = frame;
  latest_.push_back(frame);
  if (std::ssize(latest_) > distance_ + 1) latest_.pop_front();
  if (fields.empty()) return;
  const MotionField& field = fields.front();
  if (field.status.front() == Status::unreadable || (field.cut && shows_motion_)) return;
  keep(field, field.frame < field.target ? latest_.front() : latest_.back());
}

// Keeps the first size of blocks, thinned out to every so many.
void MotionPlot::keep(const MotionField& field, const Frame& frame) {
  background_ = frame;
  shows_motion_ = !field.cut;
  title_ = fmt::format("Frame {} to frame {}{}", field.frame, field.target,
                       field.cut ? ", across a scene cut" : "");
  const int side = std::max(field.width.front(), field.height.front());
  const int longer = std::max(frame.pixels.width, frame.pixels.height);
  const int spacing = side * (1 + (longer - 1) / (side * kMostArrowsAcross));
  spacing_ = spacing;
  arrows_.clear();
  for (std::size_t i = 0; i < field.u.size(); ++i) {
    if (i > 0 && field.left[i] == 0 && field.top[i] == 0) break;
    if (field.left[i] % spacing != 0 || field.top[i] % spacing != 0) continue;
    arrows_.push_back(
        {{field.left[i] + (field.width[i] - 1) / 2.0, field.top[i] + (field.height[i] - 1) / 2.0},
         {field.u[i], field.v[i]},
         field.status[i] == Status::ok});
  }
}

Image MotionPlot::draw() const {
  Figure figure({&background_.pixels, 1}, title_, true);
  const bool any_ok = std::ranges::any_of(arrows_, &Arrow::ok);
  std::vector<float> lengths;
  for (const Arrow& arrow : arrows_) {
    if (arrow.ok || !any_ok)
      lengths.push_back(static_cast<float>(std::hypot(arrow.shift.x, arrow.shift.y)));
  }
  ValueRange range = robust_range(lengths);
  range = {0, std::max(range.high, 1.0), false, range.above};
  // A power of two that makes the longest arrows about as long as their spacing.
  const double scale = std::exp2(std::floor(std::log2(1.5 * spacing_ / range.high)));

  const Axes& axes = figure.axes();
  figure.canvas().clip(axes.frame);
  for (const bool ok : {false, true}) {
    for (const auto& [centre, shift, is_ok] : arrows_) {
      if (is_ok != ok) continue;
      draw_arrow(figure.canvas(), axes.at(centre),
                 axes.at({centre.x + scale * shift.x, centre.y + scale * shift.y}),
                 ok ? scale_colour(range.share(std::hypot(shift.x, shift.y))) : kLostColour);
    }
  }
  figure.canvas().unclip();
  figure.add_colour_bar(range, "motion (px)");
  figure.add_caption(
      fmt::format("Arrows are {:g} times the motion. Red: the status is not ok.", scale));
  return figure.canvas().image();
}

}  // namespace tiepoint
