// Statistics of a pattern. NaN pixels are passed over.
#pragma once

#include <cmath>

#include "core/buffer.h"

namespace tiepoint::speckle {

// The lowest and the highest value of some pixels, and how many have each.
struct Extremes {
  float low = kInfinity, high = -kInfinity;
  int at_low = 0, at_high = 0, count = 0;

  TIEPOINT_HD void add(const Extremes& other) {
    if (other.low < low) at_low = 0;
    if (other.high > high) at_high = 0;
    low = std::fmin(low, other.low);
    high = std::fmax(high, other.high);
    if (other.low == low) at_low += other.at_low;
    if (other.high == high) at_high += other.at_high;
    count += other.count;
  }
};

struct RowExtremes {
  Plane<const float> grey;
  Extremes* rows;

  TIEPOINT_HD void operator()(int y) const {
    Extremes row;
    for (int x = 0; x < grey.width; ++x) {
      const float value = grey.at(x, y);
      if (!std::isnan(value)) row.add({value, value, 1, 1, 1});
    }
    rows[y] = row;
  }
};

// A tile is kSide x kSide samples, `stride` pixels apart.
struct Tile {
  static constexpr int kSide = 64;
  static constexpr int kLags = 9;
  int left, top, stride;
};

// For lag 0 a tile's variance. For the others, half the mean squared difference of samples that far
// apart along x or y, which is the variance times 1 - autocorrelation. NaN if there are few.
struct Variogram {
  Plane<const float> grey;
  const Tile* tiles;
  double* values;

  TIEPOINT_HD void operator()(int index) const {
    constexpr int kLeastCount = 64;
    const Tile tile = tiles[index / Tile::kLags];
    const int lag = index % Tile::kLags * tile.stride;
    const auto at = [this](int x, int y) { return grey.contains(x, y) ? grey.at(x, y) : kNan; };
    double count = 0, sum = 0, squares = 0;
    const auto add = [&](double value) {
      if (std::isnan(value)) return;
      count += 1;
      sum += value;
      squares += value * value;
    };
    for (int i = 0; i < square(Tile::kSide); ++i) {
      const int x = tile.left + i % Tile::kSide * tile.stride;
      const int y = tile.top + i / Tile::kSide * tile.stride;
      const double value = at(x, y);
      if (lag == 0) {
        add(value);
      } else {
        add(value - at(x + lag, y));
        add(value - at(x, y + lag));
      }
    }
    const double result = lag == 0 ? squares / count - square(sum / count) : squares / count / 2;
    values[index] = count < kLeastCount ? kNan : result;
  }
};

}  // namespace tiepoint::speckle
