// The exhaustive search: what both devices share of it.
//
// The search range is cut into tiles of up to 33x33 positions, and the positions of a tile are
// ranked by the rule for ties. A cell's cost at a position becomes the key
//
//     (SAD + penalty) << 15 | rank,
//
// and a larger block's key is the sum of its cells' keys: the rank is then there up to 16 times,
// which still fits the 15 bits. The least key is the best position, so a kernel only adds and takes
// minima, and hands each block's least key to record().
#pragma once

#include <cstdint>
#include <vector>

#include "motion/field.h"
#include "motion/samples.h"

namespace tiepoint::block_motion {

inline constexpr int kTileSide = 33;
// The pixels of the target that a macroblock meets in a tile, each way.
inline constexpr int kWindowSide = kTileSide + kMacroblock - 1;
inline constexpr int kRankBits = 15;
// The rank of a position outside the tile, which lanes with nothing to do take.
inline constexpr int kNoRank = 2047;

template <class Sample>
using KeyOf = ByDepth<Sample, std::uint32_t, std::uint64_t>;

struct Tile {
  // The first position's shift in pixels, and the number of positions each way.
  int left, top, columns, rows;
  // By row and column, and kNoRank beyond them.
  std::uint16_t ranks[kWindowSide][kWindowSide];
  // A position's place is row * kTileSide + column.
  std::uint16_t place_of_rank[kTileSide * kTileSide];

  [[nodiscard]] TIEPOINT_HD Vector vector(int column, int row) const {
    return {(left + column) * kPixel, (top + row) * kPixel};
  }
  [[nodiscard]] TIEPOINT_HD Vector vector(int place) const {
    return vector(place % kTileSide, place / kTileSide);
  }

  // The key of a cell whose SAD is zero.
  template <class Key>
  [[nodiscard]] TIEPOINT_HD Key bias(int column, int row, const Penalty& penalty) const {
    const Key rank = ranks[row][column];
    const Key extra = penalty.weight == 0 ? 0 : penalty.of_cell(vector(column, row));
    return (rank == kNoRank ? penalty.most : extra) << kRankBits | rank;
  }
};

// Positions from the shift (left, top) on, up to `range` pixels to the right and down.
Tile make_tile(int left, int top, int range);
// The tiles of the shifts of up to `range` pixels each way. The first holds the zero vector.
std::vector<Tile> make_tiles(int range);

// A picture's border must be this wide for a search.
constexpr int border_for(int range) { return std::max(kLeastBorder, range + kMacroblock); }

TIEPOINT_HD bool is_clipped(const Block& macroblock) {
  return macroblock.width < kMacroblock || macroblock.height < kMacroblock;
}

// The macroblocks of `picture`, and where to look for them.
struct Windows {
  Samples picture, target;
  const Tile* tiles = nullptr;
  int tile_count = 0;
  // To search only the first macroblock of each larger square.
  Shape spacing = shape_of(kShape16);

  [[nodiscard]] TIEPOINT_HD Grid macroblocks() const {
    return {picture.width, picture.height, spacing};
  }
  [[nodiscard]] TIEPOINT_HD Block macroblock(int column, int row) const {
    const auto [left, top, width, height] = macroblocks().block(column, row);
    return {left, top, std::min(width, int{kMacroblock}), std::min(height, int{kMacroblock})};
  }
  // A row of the target, which may be above or below it.
  template <class Sample>
  [[nodiscard]] TIEPOINT_HD const Sample* target_row(int y) const {
    return target.as<const Sample>().row(std::clamp(y, 0, target.height - 1));
  }
};

// Finds the best position of each block of `fields`.
struct ExactSearch : Windows {
  Penalty penalty;
  Fields fields;

  [[nodiscard]] bool wants_only_macroblocks() const {
    return std::all_of(fields.begin() + 1, fields.end(), [](const Field& f) { return f.empty(); });
  }

  // Takes the least key that a partition of a macroblock has in a tile. Tiles must come in order.
  template <class Key>
  TIEPOINT_HD void record(int tile, int macroblock_column, int macroblock_row, Partition partition,
                          Key key) const {
    const Field& field = fields[partition.shape];
    const Shape shape = shape_of(partition.shape);
    const int column = macroblock_column * shape.across() + partition.column;
    const int row = macroblock_row * shape.down() + partition.row;
    const int rank = static_cast<int>(key % (1 << kRankBits)) >> shape.cell_bits();
    if (column >= field.grid.columns || row >= field.grid.rows || rank == kNoRank) return;

    const Vector vector = tiles[tile].vector(tiles[tile].place_of_rank[rank]);
    const auto total = static_cast<std::uint32_t>(key >> kRankBits);
    if (tile > 0) {
      const Match rival = field.at(column, row);
      const std::uint32_t to_beat = total_of(rival, shape);
      if (total != to_beat ? total > to_beat : comes_before(rival.vector, vector)) return;
    }
    field.set(column, row, {vector, total - total_of({vector, 0}, shape)});
  }

  [[nodiscard]] TIEPOINT_HD std::uint32_t total_of(const Match& match, Shape shape) const {
    return match.cost + (penalty.of_cell(match.vector) << shape.cell_bits());
  }
};

template <class Sample>
using TableEntry = ByDepth<Sample, std::uint16_t, std::uint32_t>;

// Writes rows of the table that SadShape describes.
struct TableRows : Windows {
  int range = 0;
  int first_row = 0;
  int rows = 0;
  void* table = nullptr;

  [[nodiscard]] TIEPOINT_HD int side() const { return 2 * range + 1; }
  // The entry of a macroblock's first partition at a tile's first position. `macroblock` counts
  // from the first row that is written.
  template <class Sample>
  [[nodiscard]] TIEPOINT_HD TableEntry<Sample>* entry(int macroblock, const Tile& tile) const {
    return static_cast<TableEntry<Sample>*>(table) +
           std::ptrdiff_t{macroblock} * kPartitions * side() * side() +
           ((tile.top + range) * side() + tile.left + range);
  }
};

}  // namespace tiepoint::block_motion
