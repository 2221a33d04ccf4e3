// The whole table of block differences between two pictures, as Parboil's `sad` computes it.
#pragma once

#include <cstddef>
#include <memory>

#include "tiepoint/device.h"
#include "tiepoint/image.h"

namespace tiepoint {

// The blocks of a 16x16 macroblock. By width and height: one 16x16, two 16x8, two 8x16, four 8x8,
// eight 8x4, eight 4x8 and sixteen 4x4, each size in rows from the top left.
inline constexpr int kPartitions = 41;

struct SadOptions {
  // The table holds every shift of up to this many pixels each way.
  int search = 16;
  Device device;
};

// Throws OptionError for an option that is out of range whatever the images.
void check(const SadOptions& options);

// The table is an array [row][column][kPartitions][side][side] over the macroblocks of the current
// picture, their blocks, and v and u from -search to +search. Each entry is the sum over the
// block's pixels within the picture of |current(x, y) - reference(x + u, y + v)|, where the
// reference's borders repeat outwards.
struct SadShape {
  int rows = 0;
  int columns = 0;
  int side = 0;
  // uint16 for 8-bit pictures, and uint32 for 16-bit ones.
  SampleType type = SampleType::uint16;

  [[nodiscard]] std::size_t row_bytes() const {
    return std::size_t{kPartitions} * side * side * columns * size_of(type);
  }
};

// Holds two pictures, and computes any rows of their table: at 1080p all of it takes 729 MB.
class SadTable {
 public:
  // The pictures have the same size and 8 or 16-bit samples. They are copied.
  SadTable(const ImageView& reference, const ImageView& current, const SadOptions& options = {});
  SadTable(SadTable&&) noexcept;
  SadTable& operator=(SadTable&&) noexcept;
  ~SadTable();

  // Replaces the pictures by others of the same size and type.
  void load(const ImageView& reference, const ImageView& current);
  // Writes `rows` rows of macroblocks to `table`, and waits.
  void compute(int first_row, int rows, void* table, Memory memory = Memory::host);

  [[nodiscard]] const SadShape& shape() const;
  // The device in use; never `automatic`.
  [[nodiscard]] Device device() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace tiepoint
