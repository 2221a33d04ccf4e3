#include "track/layout.h"

#include <algorithm>
#include <utility>

#include "core/fail.h"

namespace tiepoint::tracking {
namespace {

// The default grid leaves this much room for the outermost subsets to move in.
constexpr int kMargin = 3;

struct Axis {
  double first;
  double count;
};

Axis centred_axis(int size, const TrackOptions& options) {
  const int room = std::max(size - options.subset - 2 * kMargin, 0);
  const int steps = room / options.step;
  return {std::floor((size - 1 - steps * options.step) / 2.0), steps + 1.0};
}

Axis axis_between(double first, double last, int step) {
  return {first, std::floor((last - first) / step + 1e-9) + 1};
}

Layout lay_out_grid(const TrackOptions& options, int width, int height) {
  const std::optional<Roi>& roi = options.roi;
  const Axis across =
      roi ? axis_between(roi->first.x, roi->last.x, options.step) : centred_axis(width, options);
  const Axis down =
      roi ? axis_between(roi->first.y, roi->last.y, options.step) : centred_axis(height, options);
  if (across.count * down.count > kMaxPoints) {
    fail<InputError>("step {} gives {}x{} points; the limit is {}", options.step, across.count,
                     down.count, kMaxPoints);
  }
  Layout layout{.grid = {static_cast<int>(across.count), static_cast<int>(down.count)},
                .spacing = static_cast<double>(options.step)};
  for (int row = 0; row < layout.grid.rows; ++row) {
    for (int column = 0; column < layout.grid.columns; ++column) {
      layout.x.push_back(across.first + column * layout.spacing);
      layout.y.push_back(down.first + row * layout.spacing);
    }
  }
  return layout;
}

Layout lay_out_list(const std::vector<Point>& points, int subset, int width, int height) {
  if (points.empty()) fail<InputError>("there are no points to track");
  Layout layout{};
  for (const Point& point : points) {
    layout.x.push_back(point.x);
    layout.y.push_back(point.y);
  }
  const auto extent = [](const std::vector<double>& values, double size) {
    const auto [low, high] = std::ranges::minmax(values);
    return std::min(high, size) - std::max(low, 0.0) + 1;
  };
  const double area = std::abs(extent(layout.x, width) * extent(layout.y, height));
  layout.spacing =
      std::clamp(std::sqrt(area / static_cast<double>(points.size())), 1.0, 2.0 * subset);
  return layout;
}

}  // namespace

Layout lay_out(const TrackOptions& options, int width, int height) {
  if (options.subset > width || options.subset > height) {
    fail<InputError>("subset is {}, which is larger than the {}x{} image", options.subset, width,
                     height);
  }
  Layout layout = options.points ? lay_out_list(*options.points, options.subset, width, height)
                                 : lay_out_grid(options, width, height);
  for (std::size_t i = 0; i < layout.x.size(); ++i) {
    const double x = layout.x[i];
    const double y = layout.y[i];
    if (x >= -0.5 && y >= -0.5 && x <= width - 0.5 && y <= height - 0.5) return layout;
  }
  fail<InputError>("no point lies in the {}x{} image; the first is at ({}, {})", width, height,
                   layout.x[0], layout.y[0]);
}

Cells::Cells(const Context& context, const std::vector<Position>& places, double side, int spread) {
  Position last = map_.first = places.front();
  for (const Position& place : places) {
    map_.first = {std::min(map_.first.x, place.x), std::min(map_.first.y, place.y)};
    last = {std::max(last.x, place.x), std::max(last.y, place.y)};
  }
  map_.per_pixel = static_cast<float>(1 / side);
  map_.columns = map_.column_of(last) + 1;
  map_.rows = map_.row_of(last) + 1;

  std::vector<int> points(static_cast<std::size_t>(map_.columns) * map_.rows, -1);
  const auto offer = [&](int column, int row, int point) {
    const auto distance = [&](int index) {
      return square(places[index].x - map_.first.x - column * side) +
             square(places[index].y - map_.first.y - row * side);
    };
    int& held = points[row * map_.columns + column];
    if (held < 0 || distance(point) < distance(held)) held = point;
  };
  for (int i = 0; std::cmp_less(i, places.size()); ++i) {
    offer(map_.column_of(places[i]), map_.row_of(places[i]), i);
  }
  for (int round = 0; round < spread && std::ranges::count(points, -1) > 0; ++round) {
    const std::vector<int> before(points.begin(), points.end());
    const Plane<const int> old{before.data(), map_.columns, map_.rows, map_.columns};
    for (int cell = 0; std::cmp_less(cell, points.size()); ++cell) {
      const int column = cell % map_.columns;
      const int row = cell / map_.columns;
      for (int i = 0; i < 9 && before[cell] < 0; ++i) {
        const int x = column + i % 3 - 1;
        const int y = row + i / 3 - 1;
        if (old.contains(x, y) && old.at(x, y) >= 0) offer(column, row, old.at(x, y));
      }
    }
  }
  points_ = upload(context, points);
  map_.points = points_.data();
}

}  // namespace tiepoint::tracking
