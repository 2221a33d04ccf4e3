// From matches to results: each block's status, and the evidence for a scene cut.
//
// No product here is ever added to anything, so fused multiplies cannot make the devices disagree.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "motion/field.h"
#include "motion/texture.h"
#include "tiepoint/status.h"

namespace tiepoint::block_motion {

// The columns of MotionField.
struct Results {
  float* u = nullptr;
  float* v = nullptr;
  float* cost = nullptr;
  Status* status = nullptr;
};

struct Judgement {
  Fields fields;
  // Where each field's blocks start among the results.
  std::array<int, kShapes> offsets{};
  TextureMap texture;
  bool deep = false;
  // The end of the search range, if the search cannot leave it.
  int limit = kLongestVector;
  // The SAD that a unit of cost is worth, and the grey value that a level is.
  float sad_per_cost = 1;
  float step = 1;
  Results out;
};

// Whether a vector is within two pixels of the one `offset` blocks on.
TIEPOINT_HD bool agrees(const Field& field, int index, int offset) {
  const int dx = std::abs(field.x[index] - field.x[index + offset]);
  const int dy = std::abs(field.y[index] - field.y[index + offset]);
  return (dx <= 2 * kPixel) & (dy <= 2 * kPixel);
}

// Whether more than a quarter of a span, once moved, lies outside [0, size).
TIEPOINT_HD bool sticks_out(int start, int length, int shift, int size) {
  const int moved = start * kPixel + shift;
  return (moved < -length) | (moved + length * kPixel > size * kPixel + length);
}

// Writes the results of a block. Free of branches, so that a CPU can do many blocks at once.
template <class Sample>
TIEPOINT_HD void judge_block(const Judgement& job, const Field& field, const Results& out,
                             int column, int row, const Texture<Sample>& texture) {
  const Grid& grid = field.grid;
  const Block block = grid.block(column, row);
  const int index = row * grid.columns + column;
  const int x = field.x[index];
  const int y = field.y[index];
  const auto cost = static_cast<float>(static_cast<std::int32_t>(field.cost[index]));
  const int pixels = block.width * block.height;
  const float squared_sad = square(cost * job.sad_per_cost);
  const float squared_spread = texture.squared_spread(pixels);

  // The pixels vary by no more than rounding does.
  const bool flat = 4 * squared_spread <= static_cast<float>(pixels * pixels);
  const bool edge = sticks_out(block.left, block.width, x, grid.width) |
                    sticks_out(block.top, block.height, y, grid.height) |
                    (std::abs(x) >= job.limit) | (std::abs(y) >= job.limit);

  // Too much of the pixels' deviation is left unexplained: half for a macroblock, less for smaller
  // blocks, which match by chance more easily, and an eighth where no neighbour agrees.
  const auto strictness = static_cast<float>(12 - 2 * grid.shape.cell_bits());
  const int up = row > 0 ? grid.columns : 0;
  const int down = row + 1 < grid.rows ? grid.columns : 0;
  const bool supported = ((column > 0) & agrees(field, index, -1)) |
                         ((column + 1 < grid.columns) & agrees(field, index, 1)) |
                         ((up > 0) & agrees(field, index, -up)) |
                         ((down > 0) & agrees(field, index, down)) | (grid.size() == 1);
  const bool weak = (supported ? strictness : 64.0F) * squared_sad > squared_spread;

  // In some direction a shift of two pixels changes the block by less than its residual and the
  // rounding do: the structure tensor's smaller eigenvalue is below `noise`.
  const float noise = squared_sad / static_cast<float>(pixels) + static_cast<float>(pixels) / 4;
  const float xx = static_cast<float>(texture.moments[kGxGx]) - noise;
  const float yy = static_cast<float>(texture.moments[kGyGy]) - noise;
  const bool ambiguous =
      (xx <= 0) | (xx * yy <= square(static_cast<float>(texture.moments[kGxGy])));

  int status = static_cast<int>(ambiguous ? Status::ambiguous : Status::ok);
  status = weak ? static_cast<int>(Status::weak) : status;
  status = edge ? static_cast<int>(Status::edge) : status;
  status = flat ? static_cast<int>(Status::flat) : status;
  out.u[index] = static_cast<float>(x) / kPixel;
  out.v[index] = static_cast<float>(y) / kPixel;
  out.cost[index] = cost * job.step;
  out.status[index] = static_cast<Status>(status);
}

TIEPOINT_HD Results results_of(const Judgement& job, int shape) {
  const int offset = job.offsets[shape];
  return {job.out.u + offset, job.out.v + offset, job.out.cost + offset, job.out.status + offset};
}

// Gives the status `invalid` to a block that has an invalid pixel, or whose match has one.
struct MarkInvalid {
  Plane<const float> picture, target;
  Field field;
  Status* status;

  TIEPOINT_HD void operator()(int index) const {
    const int column = index % field.grid.columns;
    const int row = index / field.grid.columns;
    const Block block = field.grid.block(column, row);
    if (has_nan(picture, block, {}) || has_nan(target, block, field.at(column, row).vector)) {
      status[index] = Status::invalid;
    }
  }

  static TIEPOINT_HD bool has_nan(const Plane<const float>& grey, const Block& block,
                                  Vector shift) {
    if (grey.data == nullptr) return false;
    // Between pixels, the filter reaches two further back and three further on.
    const auto first = [](int start, int by, int size) {
      return std::clamp(start + (by >> 2) - (by % kPixel == 0 ? 0 : 2), 0, size - 1);
    };
    const auto last = [](int end, int by, int size) {
      return std::clamp(end - 1 + (by >> 2) + (by % kPixel == 0 ? 0 : 3), 0, size - 1);
    };
    const int left = first(block.left, shift.x, grey.width);
    const int right = last(block.left + block.width, shift.x, grey.width);
    const int bottom = last(block.top + block.height, shift.y, grey.height);
    int count = 0;
    for (int y = first(block.top, shift.y, grey.height); y <= bottom; ++y) {
      for (int x = left; x <= right; ++x) count += std::isnan(grey.at(x, y)) ? 1 : 0;
    }
    return count > 0;
  }
};

// Gives the status `ambiguous` to a block whose macroblock has a rival match that is about as good.
struct MarkRepeats {
  Field macroblocks, rivals;
  Grid grid;
  Status* status;

  TIEPOINT_HD void operator()(int index) const {
    const int column = index % grid.columns / grid.shape.across();
    const int row = index / grid.columns / grid.shape.down();
    const std::uint64_t own = macroblocks.at(column, row).cost;
    // The two are rounded to different fractions of a pixel, which alone can double a cost.
    const bool rivalled = rivals.at(column, row).cost <= 2 * own + kMacroblock * kMacroblock;
    if (rivalled && status[index] == Status::ok) status[index] = Status::ambiguous;
  }
};

// What one macroblock says about a cut. All four are sums of grey levels over its pixels.
struct CutEvidence {
  // Its pixels' deviation from their mean, and how much of that its match leaves.
  float spread, unexplained;
  // The pixels themselves, and those at the same place in the target.
  float sum, target_sum;
};

template <class Sample>
struct GatherCutEvidence {
  Field macroblocks;
  TextureMap picture, target;
  float sad_per_cost;
  CutEvidence* evidence;

  TIEPOINT_HD void operator()(int index) const {
    const Grid& grid = macroblocks.grid;
    const int column = index % grid.columns;
    const int row = index / grid.columns;
    const Block block = grid.block(column, row);
    const auto texture = picture.of_block<Sample>(grid.shape, column, row);
    const auto other = target.of_block<Sample>(grid.shape, column, row);
    const float spread = std::sqrt(texture.squared_spread(block.width * block.height));
    const float sad = static_cast<float>(macroblocks.cost[index]) * sad_per_cost;
    evidence[index] = {spread, sad < spread ? sad : spread,
                       static_cast<float>(texture.moments[kSum]),
                       static_cast<float>(other.moments[kSum])};
  }
};

}  // namespace tiepoint::block_motion
