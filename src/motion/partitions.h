// The seven block shapes of H.264, and the 41 partitions that they make of a macroblock.
#pragma once

#include "core/portable.h"
#include "tiepoint/sad.h"

namespace tiepoint::block_motion {

inline constexpr int kMacroblock = 16;
// Every block is made of 4x4 cells.
inline constexpr int kCell = 4;
inline constexpr int kCells = 16;

// The shapes' numbers. Each square is followed by its wide half, its tall half and its quarter.
inline constexpr int kShape16 = 0;
inline constexpr int kShape8 = 3;
inline constexpr int kShape4 = 6;
inline constexpr int kShapes = 7;

// Sides as powers of two.
struct Shape {
  int width_bits = 0;
  int height_bits = 0;

  [[nodiscard]] TIEPOINT_HD constexpr int width() const { return 1 << width_bits; }
  [[nodiscard]] TIEPOINT_HD constexpr int height() const { return 1 << height_bits; }
  // The number of cells in a block, as a power of two.
  [[nodiscard]] TIEPOINT_HD constexpr int cell_bits() const { return width_bits + height_bits - 4; }
  // The number of blocks across and down a macroblock.
  [[nodiscard]] TIEPOINT_HD constexpr int across() const { return kMacroblock >> width_bits; }
  [[nodiscard]] TIEPOINT_HD constexpr int down() const { return kMacroblock >> height_bits; }
};

TIEPOINT_HD constexpr Shape shape_of(int shape) {
  const int square_bits = 4 - shape / 3;
  return {square_bits - (shape % 3 == 2 ? 1 : 0), square_bits - (shape % 3 == 1 ? 1 : 0)};
}

// A block by its shape and its place in the macroblock.
struct Partition {
  int shape, column, row;
};

// Partitions are numbered by shape, and then in rows.
TIEPOINT_HD constexpr int number_of(Partition partition) {
  int number = partition.row * shape_of(partition.shape).across() + partition.column;
  for (int shape = 0; shape < partition.shape; ++shape) {
    number += kCells >> shape_of(shape).cell_bits();
  }
  return number;
}

TIEPOINT_HD constexpr Partition partition_of(int number) {
  int shape = 0;
  int index = number;
  TIEPOINT_UNROLL
  for (int later = 1; later < kShapes; ++later) {
    const int first = number_of({later, 0, 0});
    shape = number >= first ? later : shape;
    index = number >= first ? number - first : index;
  }
  const int row = index >> (4 - shape_of(shape).width_bits);
  return {shape, index - row * shape_of(shape).across(), row};
}

inline constexpr int kFirstCell = number_of({kShape4, 0, 0});
static_assert(kFirstCell + kCells == kPartitions);

// The numbers of the two partitions that together make one that is larger than a cell.
struct Halves {
  int first, second;
};

TIEPOINT_HD constexpr Halves halves_of(int number) {
  const auto [shape, column, row] = partition_of(number);
  if (shape % 3 == 1) {
    return {number_of({shape + 2, 2 * column, row}), number_of({shape + 2, 2 * column + 1, row})};
  }
  return {number_of({shape + 1, column, 2 * row}), number_of({shape + 1, column, 2 * row + 1})};
}

// Fills the costs of the larger partitions from those of the cells. T is a number or a vector.
template <int kNumber = kFirstCell - 1, class T, class Add>
TIEPOINT_HD void sum_partitions(T (&costs)[kPartitions], const Add& add) {
  constexpr Halves kHalves = halves_of(kNumber);
  add(costs[kNumber], costs[kHalves.first], costs[kHalves.second]);
  if constexpr (kNumber > 0) sum_partitions<kNumber - 1>(costs, add);
}

}  // namespace tiepoint::block_motion
