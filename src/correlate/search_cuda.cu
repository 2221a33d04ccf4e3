// One warp scores a tile: products on the tensor cores, then window sums, then the peak.
#include <type_traits>

#include "correlate/peak.h"
#include "correlate/products.cuh"
#include "correlate/resolve.h"

namespace tiepoint {
namespace correlate {
namespace {

constexpr int kWarps = 2;

// The sums of levels and of their squares. For 16-bit levels the first also counts invalid pixels,
// in its upper bits.
template <class Sum>
struct Moments {
  static constexpr int kInvalidBit = 40;
  Sum sum = 0;
  Sum squares = 0;

  __device__ static Moments of(std::uint32_t level) {
    if constexpr (sizeof(Sum) == 8) {
      if (level == kInvalidLevel) return {Sum{1} << kInvalidBit, 0};
    }
    return {level, level * level};
  }
  __device__ bool has_invalid() const { return std::uint64_t{sum} >> kInvalidBit != 0; }
  __device__ Moments operator+(const Moments& m) const {
    return {sum + m.sum, squares + m.squares};
  }
  __device__ Moments operator-(const Moments& m) const {
    return {sum - m.sum, squares - m.squares};
  }
};

// The window sums of one row of placements, for Side lanes with a column each. The box at dx is
// the box at 0 plus, for each column c before dx, the difference of columns c + width and c.
template <class Sample, int Side>
class SlidingBox {
 public:
  using Sums = Moments<typename Levels<Sample>::Sum>;

  __device__ SlidingBox(const Levels<Sample>& window, int width, int columns)
      : window_(window), width_(width), x_(threadIdx.x % Side), moves_(x_ < columns - 1) {}

  template <int Sign>
  __device__ void add_row(int y) {
    const auto add = [](Sums& to, const Sums& term) { to = Sign > 0 ? to + term : to - term; };
    if (x_ < width_ || moves_) add(own_, Sums::of(window_.at(x_, y)));
    if (moves_) add(beyond_, Sums::of(window_.at(x_ + width_, y)));
    if (width_ <= Side) return;
    for (int x = x_ + Side; x < width_; x += Side) add(further_, Sums::of(window_.at(x, y)));
  }

  __device__ Sums sums() const {
    const Sums step = beyond_ - own_;
    Sums first = x_ < width_ ? own_ + further_ : Sums{};
    Sums steps = step;
#pragma unroll
    for (int distance = 1; distance < Side; distance *= 2) {
      first = first + Sums{__shfl_xor_sync(kWholeWarp, first.sum, distance),
                           __shfl_xor_sync(kWholeWarp, first.squares, distance)};
      const Sums before{__shfl_up_sync(kWholeWarp, steps.sum, distance, Side),
                        __shfl_up_sync(kWholeWarp, steps.squares, distance, Side)};
      if (x_ >= distance) steps = steps + before;
    }
    return first + steps - step;
  }

 private:
  const Levels<Sample>& window_;
  int width_;
  int x_;
  bool moves_;
  Sums own_, beyond_, further_;  // Column x, column x + width, and the box's other columns.
};

// A sum of n levels as n whole + rest, with the whole number nearest to their mean.
template <class Sum>
struct Mean {
  Sum sum;
  std::uint32_t whole;
  int rest;

  __device__ Mean(Sum total, int pixels, float per_pixel)
      : sum(total),
        whole(static_cast<std::uint32_t>(static_cast<float>(total) * per_pixel + 0.5F)),
        rest(static_cast<int>(static_cast<std::uint32_t>(total) - whole * pixels)) {}
};

// sum (a - mean a)(b - mean b) from sum a b. All that is large cancels in integers.
template <class Sum>
__device__ float centred(Sum products, const Mean<Sum>& a, const Mean<Sum>& b, float per_pixel) {
  using Signed = std::make_signed_t<Sum>;
  const Sum near = products - a.whole * b.sum - b.whole * static_cast<Sum>(Signed{a.rest});
  return static_cast<float>(static_cast<Signed>(near)) -
         static_cast<float>(a.rest) * static_cast<float>(b.rest) * per_pixel;
}

template <class Sample, int Side>
union TileMemory {
  typename TileProducts<Sample, Side>::Chunks chunks;
  struct {
    typename Levels<Sample>::Sum products[Side][Side + 1];
    float scores[Side][Side + 1];
  };
};

// The lane's share of the rows of a tile.
template <int Side>
struct OwnRows {
  int first, count;

  __device__ explicit OwnRows(int rows) : count(ceil_div(rows, kWarpSize / Side)) {
    first = static_cast<int>(threadIdx.x) / Side * (rows - count);
  }
};

// The least energy, in levels squared, at which rounding to levels moves a score by under 1e-4.
template <class Sample>
__device__ float resolved_energy(const Levels<Sample>& window, int width, int height) {
  bool exact = true;
  for (int x = static_cast<int>(threadIdx.x); x < width; x += kWarpSize) {
    for (int y = 0; y < height; ++y) exact &= window.is_exact(x, y);
  }
  return __all_sync(kWholeWarp, exact) ? 0 : 2e8F;
}

template <class Sample, int Side>
__device__ void fill_scores(const Plane<const Sample>& pattern_pixels,
                            const Plane<const Sample>& window_pixels, const Tile& tile,
                            bool accurate, TileMemory<Sample, Side>& memory) {
  const Levels<Sample> pattern(pattern_pixels, true);
  const Levels<Sample> window(window_pixels, false);
  const int width = pattern_pixels.width;
  const int height = pattern_pixels.height;
  const TileProducts<Sample, Side> products(pattern, window, width, height, tile.columns, tile.rows,
                                            memory.chunks);
  products.store(memory.products);

  const int pixels = width * height;
  const float per_pixel = 1 / static_cast<float>(pixels);
  const Mean pattern_mean(products.pattern_sum, pixels, per_pixel);
  const float pattern_energy =
      centred(products.pattern_squares, pattern_mean, pattern_mean, per_pixel);
  const float pattern_scale = pattern_energy > 0 ? rsqrtf(pattern_energy) : 0;
  const float least_energy =
      accurate ? resolved_energy(window, window_pixels.width, window_pixels.height) : 0;

  const int x = static_cast<int>(threadIdx.x) % Side;
  const OwnRows<Side> own(tile.rows);
  SlidingBox<Sample, Side> box(window, width, tile.columns);
#pragma unroll 4
  for (int y = 0; y < height - 1; ++y) box.template add_row<1>(own.first + y);
  for (int i = 0; i < own.count; ++i) {
    const int y = own.first + i;
    box.template add_row<1>(y + height - 1);
    const auto sums = box.sums();
    box.template add_row<-1>(y);
    const Mean mean(sums.sum, pixels, per_pixel);
    const float energy = centred(sums.squares, mean, mean, per_pixel);
    const float product = centred(memory.products[y][x], mean, pattern_mean, per_pixel);
    float score = energy > 0 ? fminf(fmaxf(product * pattern_scale * rsqrtf(energy), -1), 1) : 0;
    if (Levels<Sample>::kDigits > 1 && energy < least_energy) score = kUnresolved;
    // With an odd number of rows, both halves of the warp reach the middle one.
    if (own.first == 0 ? threadIdx.x < Side : y >= own.count) {
      memory.scores[y][x] = sums.has_invalid() ? kNan : score;
    }
  }
  __syncwarp();
}

template <int Side>
__device__ TileScan scan_tile(const Plane<const float>& scores, const Tile& tile) {
  constexpr int kRowStep = kWarpSize / Side;
  const int x = static_cast<int>(threadIdx.x) % Side;
  const int first = tile.begin_y + static_cast<int>(threadIdx.x) / Side;
  const int end = x >= tile.begin_x && x < tile.end_x ? tile.end_y : 0;
  float own = kOutside;
  int own_y = 0;
  bool invalid = false;
  for (int y = first; y < end; y += kRowStep) {
    const float score = scores.at(x, y);
    invalid |= isnan(score);
    if (score > own) own = score, own_y = y;
  }
  const float best = warp_reduce(own, [](float a, float b) { return fmaxf(a, b); });
  const int place = warp_reduce(own == best ? own_y * Side + x : Side * Side,
                                [](int a, int b) { return min(a, b); });
  const int best_x = place % Side;
  const int best_y = place / Side;

  float rival = -1;
  if (own > kRivalShare * best) {
    for (int y = first; y < end; y += kRowStep) {
      const float score = scores.at(x, y);
      if (!(score > kRivalShare * best)) continue;
      // Most of them are the flanks of the best peak.
      if (scores.at(x, max(y - 1, 0)) > score || scores.at(max(x - 1, 0), y) > score) continue;
      if (scores.at(min(x + 1, scores.width - 1), y) > score) continue;
      rival = fmaxf(rival, rival_height(scores, x, y, best_x, best_y));
    }
  }
  return {best_x, best_y, best, warp_reduce(rival, [](float a, float b) { return fmaxf(a, b); }),
          __any_sync(kWholeWarp, invalid) != 0};
}

template <class Sample, int Side>
__global__ void __launch_bounds__(kWarps* kWarpSize)
    score_tiles(Plane<const Sample> patterns, Plane<const Sample> image, Shape shape, Tiling tiling,
                const Search* searches, int items, TileResults results) {
  __shared__ TileMemory<Sample, Side> memories[kWarps];
  TileMemory<Sample, Side>& memory = memories[threadIdx.y];
  const int item = static_cast<int>(blockIdx.x * kWarps + threadIdx.y);
  if (item >= items) return;
  const int index = tiling.count() == 1 ? item : item / tiling.count();
  const Search search = searches[index];
  const Tile tile = tiling.tile(search, item - index * tiling.count());
  if (tile.empty()) return;

  fill_scores<Sample, Side>(
      {&patterns.at(search.pattern_x, search.pattern_y), shape.width, shape.height,
       patterns.stride},
      {&image.at(search.left + tile.x, search.top + tile.y), tile.columns + shape.width - 1,
       tile.rows + shape.height - 1, image.stride},
      tile, results.peaks == nullptr, memory);

  const Plane<const float> scores{memory.scores[0], tile.columns, tile.rows, Side + 1};
  if (results.peaks != nullptr) {
    const TileScan scan = scan_tile<Side>(scores, tile);
    if (threadIdx.x == 0) results.peaks[item] = tile_peak(scores, tile, scan);
    return;
  }
  const Plane<float> surface{results.surfaces + std::ptrdiff_t{index} * shape.columns * shape.rows,
                             shape.columns, shape.rows, shape.columns};
  const int x = static_cast<int>(threadIdx.x);
  if (x < tile.begin_x || x >= tile.end_x) return;
  for (int y = tile.begin_y; y < tile.end_y; ++y) {
    surface.at(tile.x + x, tile.y + y) = scores.at(x, y);
  }
}

template <int Side>
class Scorer final : public TileScorer {
 public:
  Scorer(const Context& context, const Shape& shape)
      : TileScorer(Tiling::of(shape, Side, Side)), context_(&context) {}

  void score(const Batch& batch, const TileResults& results) override {
    const int items = batch.count * tiling().count();
    const auto run = [&]<class Sample>(Plane<const Sample> patterns, Plane<const Sample> image) {
      launch(*context_, score_tiles<Sample, Side>, {ceil_div(items, kWarps), {kWarpSize, kWarps}},
             patterns, image, batch.shape, tiling(), batch.searches, items, results);
    };
    if (batch.has_bytes() && fits_byte_kernel(batch.shape)) {
      run(batch.patterns.bytes, batch.image.bytes);
    } else {
      run(batch.patterns.floats, batch.image.floats);
    }
  }

 private:
  const Context* context_;
};

}  // namespace

std::unique_ptr<TileScorer> cuda_scorer(const Context& context, const Shape& shape,
                                        int /*searches*/) {
  if (shape.columns <= 16 && shape.rows <= 16) return std::make_unique<Scorer<16>>(context, shape);
  return std::make_unique<Scorer<32>>(context, shape);
}

}  // namespace correlate

TIEPOINT_GPU_STEP(correlate::MergeTiles);
TIEPOINT_GPU_STEP(correlate::ResolveScores);

}  // namespace tiepoint
