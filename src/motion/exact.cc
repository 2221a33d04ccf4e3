#include "motion/exact.h"

#include <algorithm>
#include <span>

namespace tiepoint::block_motion {

Tile make_tile(int left, int top, int range) {
  Tile tile{left, top, std::min(kTileSide, range + 1 - left), std::min(kTileSide, range + 1 - top)};
  int count = 0;
  for (int row = 0; row < tile.rows; ++row) {
    for (int column = 0; column < tile.columns; ++column) {
      tile.place_of_rank[count++] = static_cast<std::uint16_t>(row * kTileSide + column);
    }
  }
  std::ranges::sort(std::span(tile.place_of_rank, count),
                    [&tile](int a, int b) { return comes_before(tile.vector(a), tile.vector(b)); });
  for (auto& row : tile.ranks) std::ranges::fill(row, kNoRank);
  for (int rank = 0; rank < count; ++rank) {
    const int place = tile.place_of_rank[rank];
    tile.ranks[place / kTileSide][place % kTileSide] = static_cast<std::uint16_t>(rank);
  }
  return tile;
}

std::vector<Tile> make_tiles(int range) {
  std::vector<Tile> tiles;
  for (int top = -range; top <= range; top += kTileSide) {
    for (int left = -range; left <= range; left += kTileSide) {
      tiles.push_back(make_tile(left, top, range));
    }
  }
  // Good matches tend to be near, and finding them early lets more be pruned.
  std::ranges::sort(tiles, comes_before,
                    [](const Tile& tile) { return tile.vector(tile.place_of_rank[0]); });
  return tiles;
}

}  // namespace tiepoint::block_motion
