#include <cstring>
#include <optional>

#include "motion/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "motion/exact_cpu.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "motion/dense-inl.h"
#include "motion/pruned-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tiepoint::block_motion::HWY_NAMESPACE {

// Such a macroblock needs no search: nothing beats the zero vector at no cost.
template <class Sample>
bool is_unchanged(const Windows& job, const Block& block) {
  for (int y = block.top; y < block.top + block.height; ++y) {
    const Sample* pixels = &job.picture.as<Sample>().at(block.left, y);
    if (!std::equal(pixels, pixels + block.width, &job.target.as<Sample>().at(block.left, y))) {
      return false;
    }
  }
  return true;
}

template <class Key>
HWY_FLATTEN void record_all(const ExactSearch& job, int tile, int column, int row,
                            const Key (&least)[kPartitions]) {
  const Key* key = least;
  TIEPOINT_UNROLL
  for (int shape = 0; shape < kShapes; ++shape) {
    if (job.fields[shape].empty()) {
      key += kCells >> shape_of(shape).cell_bits();
      continue;
    }
    for (int y = 0; y < shape_of(shape).down(); ++y) {
      for (int x = 0; x < shape_of(shape).across(); ++x) {
        job.record(tile, column, row, {shape, x, y}, *key++);
      }
    }
  }
}

template <class Keys>
void search_tile(const ExactSearch& job, int tile_index, int begin, int end) {
  using Sample = Keys::Window::Sample;
  const Tile& tile = job.tiles[tile_index];
  const Grid grid = job.macroblocks();
  const bool has_zero_vector = job.tiles[0].vector(job.tiles[0].place_of_rank[0]) == Vector{};
  typename Keys::Window window;
  // Each takes a while to set up, and a run of macroblocks may need only one.
  std::optional<DenseSearch<Keys>> dense;
  std::optional<PrunedSearch> pruned;
  if (sizeof(Sample) == 1 && job.wants_only_macroblocks()) pruned.emplace(job, tile);

  for (int index = begin; index < end; ++index) {
    const int column = index % grid.columns;
    const int row = index / grid.columns;
    const Block block = job.macroblock(column, row);
    if (has_zero_vector && is_unchanged<Sample>(job, block)) {
      if (tile_index == 0) record_all<KeyOf<Sample>>(job, tile_index, column, row, {});
      continue;
    }
    window.load(job, block, tile);
    if constexpr (sizeof(Sample) == 1) {
      if (pruned && !is_clipped(block)) {
        const std::uint32_t limit =
            tile_index == 0
                ? UINT32_MAX
                : job.total_of(job.fields[kShape16].at(column, row), shape_of(kShape16));
        job.record(tile_index, column, row, {kShape16, 0, 0}, pruned->search(window, block, limit));
        continue;
      }
    }
    KeyOf<Sample> least[kPartitions];
    if (!dense) dense.emplace(tile, job.penalty);
    if (is_clipped(block)) {
      dense->template search<true>(window, least);
    } else {
      dense->template search<false>(window, least);
    }
    record_all(job, tile_index, column, row, least);
  }
}

void search_macroblocks(const ExactSearch& job, int begin, int end) {
  for (int tile = 0; tile < job.tile_count; ++tile) {
    (job.picture.deep ? search_tile<DeepKeys> : search_tile<ByteKeys>)(job, tile, begin, end);
  }
}

// A macroblock's entries for one tile. Each vector's spare lanes are overwritten by the next.
template <class Window>
struct TileTable {
  using Entry = TableEntry<typename Window::Sample>;
  Entry entries[kPartitions][kTileSide * kTileSide + Window::kSpan];

  template <bool kClipped>
  HWY_FLATTEN void fill(const Window& window, const Tile& tile) {
    for (int row = 0; row < tile.rows; ++row) {
      for (int column = 0; column < tile.columns; column += Window::kSpan) {
        const auto at = window.start().to_position(column, row);
        Vec<Entry> sads[kPartitions];
        for (int y = 0; y < kMacroblock; y += kCell) {
          for (int x = 0; x < kMacroblock; x += kCell) {
            sads[kFirstCell + y + x / kCell] =
                Window::template cell_run<kClipped>(at.to_pixel(x, y));
          }
        }
        sum_partitions(sads, [](auto& sum, const auto& a, const auto& b) HWY_ATTR { sum = a + b; });
        for (int i = 0; i < kPartitions; ++i) {
          hn::StoreU(sads[i], Tag<Entry>(), &entries[i][row * tile.columns + column]);
        }
      }
    }
  }

  void copy_to(Entry* table, const Tile& tile, int side) const {
    const bool contiguous = tile.columns == side;
    const int length = contiguous ? side * side : tile.columns;
    for (int i = 0; i < kPartitions; ++i) {
      for (int row = 0; row < (contiguous ? 1 : tile.rows); ++row) {
        std::copy_n(&entries[i][row * length], length, &table[(i * side + row) * side]);
      }
    }
  }
};

template <class Window>
void write_with(const TableRows& job, int begin, int end) {
  const Grid grid = job.macroblocks();
  Window window;
  TileTable<Window> table;
  for (int index = begin; index < end; ++index) {
    const Block block = job.macroblock(index % grid.columns, job.first_row + index / grid.columns);
    for (const Tile& tile : std::span(job.tiles, job.tile_count)) {
      window.load(job, block, tile);
      if (is_clipped(block)) {
        table.template fill<true>(window, tile);
      } else {
        table.template fill<false>(window, tile);
      }
      table.copy_to(job.entry<typename Window::Sample>(index, tile), tile, job.side());
    }
  }
}

void write_macroblocks(const TableRows& job, int begin, int end) {
  (job.picture.deep ? write_with<DeepWindow> : write_with<ByteWindow>)(job, begin, end);
}

}  // namespace tiepoint::block_motion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiepoint::block_motion {

HWY_EXPORT(search_macroblocks);
HWY_EXPORT(write_macroblocks);

void search_exactly_cpu(const Context& context, const ExactSearch& search) {
  context.parallel_for(search.macroblocks().size(), 32, [&](int begin, int end, int /*worker*/) {
    HWY_DYNAMIC_DISPATCH(search_macroblocks)(search, begin, end);
  });
}

void write_table_cpu(const Context& context, const TableRows& rows) {
  const int count = rows.rows * rows.macroblocks().columns;
  context.parallel_for(count, 4, [&](int begin, int end, int /*worker*/) {
    HWY_DYNAMIC_DISPATCH(write_macroblocks)(rows, begin, end);
  });
}

}  // namespace tiepoint::block_motion
#endif
