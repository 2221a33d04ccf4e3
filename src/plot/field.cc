#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "plot/figure.h"
#include "tiepoint/plot.h"

namespace tiepoint {
namespace {

// The pattern shows faintly through a field.
constexpr float kFieldOpacity = 0.92F;
// A smaller cell has no room for a cross, and is tinted instead.
constexpr double kLeastCrossedCell = 6;
constexpr int kMostCells = 8192;

Colour with_alpha(Colour colour, float alpha) {
  colour.alpha = alpha;
  return colour;
}

bool is_lost(const Field& field, std::size_t point) {
  return !std::isfinite(field.values[point]) && (field.masked.empty() || !field.masked.at(point));
}

void cross_lost_points(Figure& figure, const Field& field, double radius) {
  for (std::size_t i = 0; i < field.points.size(); ++i) {
    if (!is_lost(field, i)) continue;
    figure.canvas().cross(figure.axes().at(field.points[i]), radius,
                          {kLostColour, std::clamp(radius / 2.5, 1.0, 2.0)});
  }
}

void draw_grid(Figure& figure, const Field& field, const ValueRange& range) {
  const Point first = figure.axes().at(field.points.front());
  const Point last = figure.axes().at(field.points.back());
  const Point cell{(last.x - first.x) / (field.grid.columns - 1),
                   (last.y - first.y) / (field.grid.rows - 1)};
  const bool crossed = cell.x >= kLeastCrossedCell;
  std::vector<Colour> colours(field.values.size());
  for (std::size_t i = 0; i < colours.size(); ++i) {
    const float value = field.values[i];
    colours[i] = std::isfinite(value)
                     ? with_alpha(scale_colour(range.share(value)), kFieldOpacity)
                     : with_alpha(kLostColour, !crossed && is_lost(field, i) ? 0.45F : 0);
  }
  figure.canvas().cells(
      colours, field.grid.columns,
      {first.x - cell.x / 2, first.y - cell.y / 2, last.x + cell.x / 2, last.y + cell.y / 2});
  if (crossed) cross_lost_points(figure, field, std::min(cell.x / 4, 6.0));
}

void draw_discs(Figure& figure, const Field& field, const ValueRange& range) {
  const Box& frame = figure.axes().frame;
  const double spacing =
      std::sqrt(frame.width() * frame.height() / static_cast<double>(field.points.size() + 1));
  const double radius = std::clamp(spacing / 3, 1.0, 7.0);
  for (std::size_t i = 0; i < field.points.size(); ++i) {
    if (!std::isfinite(field.values[i])) continue;
    const Point centre = figure.axes().at(field.points[i]);
    figure.canvas().disc(centre, radius, scale_colour(range.share(field.values[i])));
    if (radius >= 4) figure.canvas().circle(centre, radius, {.colour = {1, 1, 1}});
  }
  cross_lost_points(figure, field, std::max(0.75 * radius, 1.5));
}

}  // namespace

Image plot_field(const ImageView& background, const Field& field) {
  const auto [columns, rows] = field.grid;
  const std::ptrdiff_t count = std::ssize(field.points);
  if (std::ssize(field.values) != count ||
      (columns != 0 && std::ptrdiff_t{columns} * rows != count)) {
    fail<InputError>("the field has {} points, {} values and a grid of {}x{}", count,
                     field.values.size(), columns, rows);
  }
  Figure figure({&background, 1}, field.title, true);
  const ValueRange range = robust_range(field.values);
  const bool as_cells = std::min(columns, rows) > 1 && std::max(columns, rows) <= kMostCells;
  figure.canvas().clip(figure.axes().frame);
  (as_cells ? draw_grid : draw_discs)(figure, field, range);
  figure.canvas().unclip();
  figure.add_colour_bar(range, field.label);
  int lost = 0;
  for (std::size_t i = 0; i < field.values.size(); ++i) lost += is_lost(field, i) ? 1 : 0;
  figure.add_caption(fmt::format("{} of {} points lost{}", lost,
                                 count - std::ranges::count(field.masked, true),
                                 lost > 0 ? " (red)" : ""));
  return figure.canvas().image();
}

}  // namespace tiepoint
