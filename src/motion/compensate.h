// Rebuilding a picture from its target and a field.
#pragma once

#include "motion/field.h"
#include "motion/samples.h"

namespace tiepoint::block_motion {

// Writes one row of pixels of one block, for each column of blocks and each row of the picture.
template <class Sample>
struct Compensate {
  Interpolated target;
  Field field;
  Plane<Sample> out;

  TIEPOINT_HD void operator()(int index) const {
    const int column = index % field.grid.columns;
    const int y = index / field.grid.columns;
    const int row = y >> field.grid.shape.height_bits;
    const Block block = field.grid.block(column, row);
    const auto [first, second] = target.block<Sample>(block.left, y, field.at(column, row).vector);
    Sample* pixels = &out.at(block.left, y);
    for (int x = 0; x < block.width; ++x) {
      pixels[x] = static_cast<Sample>((first[x] + second[x] + 1) >> 1);
    }
  }
};

}  // namespace tiepoint::block_motion
