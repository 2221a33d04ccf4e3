#include "correlate/search.h"

#include <algorithm>

#include "core/for_each.h"
#include "correlate/kernels.h"
#include "correlate/peak.h"
#include "correlate/resolve.h"

namespace tiepoint::correlate {
namespace {

// Calls run(part, first) for pieces of the batch that have about `limit` items in all.
template <class Run>
void in_parts(const Batch& batch, int items_per_search, int limit, const Run& run) {
  const int step = std::max(limit / items_per_search, 1);
  for (int first = 0; first < batch.count; first += step) {
    Batch part = batch;
    part.searches += first;
    part.count = std::min(step, batch.count - first);
    run(part, std::ptrdiff_t{first});
  }
}

}  // namespace

Correlator::Correlator(const Context& context) : context_(&context) {}

Correlator::~Correlator() = default;

bool Correlator::reads_bytes(const Shape& shape) const {
  return context_->is_cuda() && fits_byte_kernel(shape);
}

TileScorer& Correlator::scorer(const Batch& batch) {
  std::unique_ptr<TileScorer>& found = scorers_[batch.shape];
  if (!found) {
    const auto create = TIEPOINT_KERNELS(*context_, cpu_scorer, cuda_scorer);
    found = create(*context_, batch.shape, batch.count);
  }
  return *found;
}

void Correlator::find_peaks(const Batch& batch, Peak* peaks) {
  TileScorer& tiles = scorer(batch);
  const Tiling& tiling = tiles.tiling();
  if (tiling.count() == 1) {
    tiles.score(batch, {peaks, nullptr});
    return;
  }
  in_parts(batch, tiling.count(), 1 << 20, [&](const Batch& part, std::ptrdiff_t first) {
    tile_peaks_.reserve(*context_, static_cast<std::size_t>(part.count) * tiling.count());
    tiles.score(part, {tile_peaks_.data(), nullptr});
    for_each(*context_, part.count,
             MergeTiles{part.searches, tiling, tile_peaks_.data(), peaks + first});
  });
}

void Correlator::score_all(const Batch& batch, float* surfaces) {
  const Shape& shape = batch.shape;
  const int runs = ResolveScores{batch, surfaces}.runs_per_row() * shape.rows;
  const bool exact = reads_bytes(shape) && batch.has_bytes();
  in_parts(batch, runs, 1 << 30, [&](const Batch& part, std::ptrdiff_t first) {
    float* scores = surfaces + first * shape.columns * shape.rows;
    scorer(batch).score(part, {nullptr, scores});
    if (!exact) for_each(*context_, part.count * runs, ResolveScores{part, scores});
  });
}

}  // namespace tiepoint::correlate
