// Blocks, their vectors, and the fields that hold them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

#include "core/buffer.h"
#include "motion/partitions.h"

namespace tiepoint::block_motion {

// Vectors count quarters of a pixel, and they and their differences fit 16 bits.
inline constexpr int kPixel = 4;
inline constexpr int kLongestVector = 4000 * kPixel;

struct Vector {
  int x = 0;
  int y = 0;

  TIEPOINT_HD bool operator==(const Vector& other) const { return x == other.x && y == other.y; }
};

// The rule for ties: the shorter vector, then the upper, then the one further left.
TIEPOINT_HD bool comes_before(Vector a, Vector b) {
  const int length_a = square(a.x) + square(a.y);
  const int length_b = square(b.x) + square(b.y);
  if (length_a != length_b) return length_a < length_b;
  return a.y != b.y ? a.y < b.y : a.x < b.x;
}

struct Match {
  Vector vector;
  std::uint32_t cost = 0;
};

// What a vector's length adds to the cost of each 4x4 cell of a block while searching.
struct Penalty {
  static constexpr int kFractionBits = 12;

  // For each unit of |x| + |y|, in fixed point.
  std::uint64_t weight = 0;
  // More than any cell's SAD: a vector that pays this much never beats the zero vector.
  std::uint32_t most = 0;

  [[nodiscard]] TIEPOINT_HD std::uint32_t of_cell(Vector vector) const {
    const auto length = static_cast<std::uint32_t>(std::abs(vector.x) + std::abs(vector.y));
    const std::uint64_t rounded = (weight * length + (1 << (kFractionBits - 1))) >> kFractionBits;
    return rounded < most ? static_cast<std::uint32_t>(rounded) : most;
  }
};

struct Block {
  int left, top, width, height;
};

// A picture cut into blocks of one shape.
struct Grid {
  Grid() = default;
  TIEPOINT_HD Grid(int picture_width, int picture_height, Shape block_shape)
      : width(picture_width),
        height(picture_height),
        shape(block_shape),
        columns(((width - 1) >> shape.width_bits) + 1),
        rows(((height - 1) >> shape.height_bits) + 1) {}

  [[nodiscard]] TIEPOINT_HD int size() const { return columns * rows; }
  // The part of a block that lies in the picture.
  [[nodiscard]] TIEPOINT_HD Block block(int column, int row) const {
    const int left = column << shape.width_bits;
    const int top = row << shape.height_bits;
    return {left, top, std::min(shape.width(), width - left),
            std::min(shape.height(), height - top)};
  }

  int width = 0;
  int height = 0;
  Shape shape;
  int columns = 0;
  int rows = 0;
};

// A match for each block of a grid. One more element of `x` and `y` can be read at either end.
struct Field {
  Grid grid;
  std::int16_t* x = nullptr;
  std::int16_t* y = nullptr;
  std::uint32_t* cost = nullptr;

  [[nodiscard]] TIEPOINT_HD bool empty() const { return cost == nullptr; }
  [[nodiscard]] TIEPOINT_HD Match at(int column, int row) const {
    const int index = row * grid.columns + column;
    return {{x[index], y[index]}, cost[index]};
  }
  TIEPOINT_HD void set(int column, int row, const Match& match) const {
    const int index = row * grid.columns + column;
    x[index] = static_cast<std::int16_t>(match.vector.x);
    y[index] = static_cast<std::int16_t>(match.vector.y);
    cost[index] = match.cost;
  }
};

// A field for each shape. Those that are not wanted are empty.
using Fields = std::array<Field, kShapes>;

// Owns the fields of some shapes.
class FieldStore {
 public:
  void add(const Context& context, int width, int height, int shape) {
    add(context, {width, height, shape_of(shape)}, shape);
  }

  void add(const Context& context, const Grid& grid, int shape) {
    const std::size_t size = grid.size();
    const Buffer<std::int16_t>& vectors = vectors_.at(shape) = {context, 2 * size + 2};
    costs_.at(shape) = {context, size};
    context.fill(vectors.data(), 0, vectors.size_bytes());
    fields_.at(shape) = {grid, vectors.data() + 1, vectors.data() + 1 + size, costs_[shape].data()};
  }

  [[nodiscard]] const Fields& fields() const { return fields_; }
  const Field& operator[](int shape) const { return fields_.at(shape); }

 private:
  std::array<Buffer<std::int16_t>, kShapes> vectors_;
  std::array<Buffer<std::uint32_t>, kShapes> costs_;
  Fields fields_;
};

}  // namespace tiepoint::block_motion
