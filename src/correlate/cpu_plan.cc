#include "correlate/cpu_plan.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace tiepoint::correlate {
namespace {

// The passes of a transform over its data, or 0 if the size has a prime factor above 5.
double passes(int size) {
  double count = 0;
  for (const auto& [radix, cost] : {std::pair{5, 1.4}, {3, 0.95}, {4, 1.0}, {2, 0.8}}) {
    for (; size % radix == 0; size /= radix) count += cost;
  }
  return size == 1 ? count : 0;
}

struct Axis {
  int size;  // Of the transform.
  int side;  // Placements in a tile.
  int tiles;
  double passes;
};

// The transforms that could serve one axis. Each gives `halves` runs of placements.
std::vector<Axis> axes(int pattern, int placements, int halves) {
  const int whole = pattern - 1 + ceil_div(placements, halves);
  const int largest = std::max(std::min(whole + whole / 4, std::max(1280, 3 * pattern)), 16);
  std::vector<Axis> found;
  for (int size = std::max(pattern, 2); size <= largest; ++size) {
    const int side = std::min(halves * (size - pattern + 1), placements);
    const double count = passes(size);
    if (count > 0 && (side == placements || side > 2 * Tiling::kOverlap)) {
      found.push_back({size, side, Tiling::tiles_for(placements, side), count});
    }
  }
  return found;
}

}  // namespace

CpuPlan plan_for_cpu(const Shape& shape, int searches, int threads, int lanes) {
  // Cycles, as measured on Zen 4: for a multiply-add, for a complex value to go through one pass
  // of a transform, and for a pixel of a window to be loaded and summed.
  constexpr double kProduct = 1.0 / 14;
  constexpr double kPass = 0.3;
  constexpr double kPixel = 1.5;
  const auto rounds = [&](int tiles) {
    return std::ceil(static_cast<double>(tiles) * searches / threads);
  };
  const auto window = [&](int columns, int rows) {
    return kPixel * (columns + shape.width - 1) * (rows + shape.height - 1);
  };

  CpuPlan best{Tiling::of(shape, std::min(shape.columns, 128), std::min(shape.rows, 128))};
  const double products = static_cast<double>(round_up(best.tiling.columns, std::min(lanes, 8))) *
                          round_up(best.tiling.rows, 4) * shape.width * round_up(shape.height, 4);
  double least = rounds(best.tiling.count()) *
                 (kProduct * products + window(best.tiling.columns, best.tiling.rows));

  const std::vector<Axis> heights = axes(shape.height, shape.rows, 2);
  for (const Axis& x : axes(shape.width, shape.columns, 1)) {
    for (const Axis& y : heights) {
      const double values = static_cast<double>(round_up(x.size, lanes)) * round_up(y.size, lanes);
      // Transposing counts as a pass and a half, and as more once the spectra leave the cache.
      const double moves = 1.5 + std::clamp(std::log2(values / 65536), 0.0, 4.0);
      const double transform = kPass * values * (x.passes + y.passes + moves);
      const double tiles = rounds(x.tiles * y.tiles);
      const double patterns = std::min(tiles, static_cast<double>(searches));
      const double cycles = (2 * tiles + patterns) * transform + tiles * window(x.side, y.side);
      if (cycles < least) {
        least = cycles;
        best = {Tiling::of(shape, x.side, y.side), x.size, y.size};
      }
    }
  }
  return best;
}

}  // namespace tiepoint::correlate
