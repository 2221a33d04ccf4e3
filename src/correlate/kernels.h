// The seam: each device cuts searches into tiles of a size that suits it, and scores the tiles.
#pragma once

#include <algorithm>
#include <memory>

#include "correlate/search.h"

namespace tiepoint::correlate {

// A part of a search's placements.
struct Tile {
  int x, y;  // The first, counted from the search's first.
  int columns, rows;
  // Peaks are looked for in [begin, end): where all their neighbours are in the tile or nowhere.
  int begin_x, begin_y, end_x, end_y;

  [[nodiscard]] TIEPOINT_HD bool empty() const { return begin_x >= end_x || begin_y >= end_y; }
};

// Neighbouring tiles share two lines of placements.
struct Tiling {
  static constexpr int kOverlap = 2;
  int columns, rows;  // Of a whole tile.
  int across, down;

  static constexpr int tiles_for(int placements, int side) {
    return placements <= side ? 1 : ceil_div(placements - kOverlap, side - kOverlap);
  }

  static constexpr Tiling of(const Shape& shape, int tile_columns, int tile_rows) {
    return {tile_columns, tile_rows, tiles_for(shape.columns, tile_columns),
            tiles_for(shape.rows, tile_rows)};
  }

  [[nodiscard]] TIEPOINT_HD int count() const { return across * down; }

  [[nodiscard]] TIEPOINT_HD Tile tile(const Search& search, int index) const {
    Tile part{};
    if (index > 0) {
      part.x = index % across * (columns - kOverlap);
      part.y = index / across * (rows - kOverlap);
    }
    const auto cut = [](int first, int side, int total, int& size, int& begin, int& end) {
      size = std::min(side, total - first);
      begin = first == 0 ? 0 : 1;
      end = first + size == total ? size : size - 1;
      if (first > 0 && size <= kOverlap) end = 0;  // The tile before has reached the end.
    };
    cut(part.x, columns, search.columns, part.columns, part.begin_x, part.end_x);
    cut(part.y, rows, search.rows, part.rows, part.begin_y, part.end_y);
    return part;
  }
};

// Where the results go: a peak for each tile of each search, or else the surfaces.
struct TileResults {
  Peak* peaks;
  float* surfaces;
};

class TileScorer {
 public:
  explicit TileScorer(const Tiling& tiling) : tiling_(tiling) {}
  TileScorer(const TileScorer&) = delete;
  TileScorer& operator=(const TileScorer&) = delete;
  virtual ~TileScorer() = default;

  [[nodiscard]] const Tiling& tiling() const { return tiling_; }
  // Enqueues the tiles that are not empty. Surfaces may hold kUnresolved.
  virtual void score(const Batch& batch, const TileResults& results) = 0;

 private:
  Tiling tiling_;
};

// `searches` is the likely size of a batch.
std::unique_ptr<TileScorer> cpu_scorer(const Context& context, const Shape& shape, int searches);
std::unique_ptr<TileScorer> cuda_scorer(const Context& context, const Shape& shape, int searches);

// The GPU sums the products of bytes in 32 bits.
constexpr bool fits_byte_kernel(const Shape& shape) {
  return std::int64_t{255} * 255 * shape.width * shape.height <= UINT32_MAX;
}

}  // namespace tiepoint::correlate
