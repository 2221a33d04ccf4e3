// The search on the GPU: a block takes a tile through all its levels in shared memory.
#include <cuda_pipeline_primitives.h>

#include "core/launch.cuh"
#include "sift/kernels.h"

namespace tiepoint {
namespace sift_detail {
namespace {

constexpr int kWidth = 64;
constexpr int kHeight = 32;
constexpr int kTileValues = kWidth * kHeight;
// A thread filters a strip of samples at a time, loading each input once. In the second pass it has
// the same strip of a column in every level.
constexpr int kStrip = 8;
constexpr int kThreads = kTileValues / kStrip;
constexpr int kAcrossStride = kWidth + 1;

using Strip = float[kStrip];

// With a `Radius` that is a constant, the loops unroll and equal loads merge.
template <int Zoom, int Radius>
__device__ __forceinline__ void filter_strip(const float* first, int step, const Filter& filter,
                                             Strip& out) {
  const auto add_taps = [&](int tap) {
#pragma unroll
    for (int i = 0; i < kStrip / Zoom; ++i) {
      const float after = first[(i + tap) * step];
      out[i * Zoom] += filter.on[tap] * first[(i - tap) * step];
      out[i * Zoom] += filter.on[tap] * after;
      if constexpr (Zoom == 2) {
        out[2 * i + 1] += filter.between[tap - 1] * first[(i + 1 - tap) * step];
        out[2 * i + 1] += filter.between[tap - 1] * after;
      }
    }
  };
#pragma unroll
  for (int i = 0; i < kStrip; ++i)
    out[i] = i % Zoom == 0 ? filter.on[0] * first[i / Zoom * step] : 0;
  if constexpr (Radius > 0) {
#pragma unroll
    for (int tap = 1; tap <= Radius; ++tap) add_taps(tap);
  } else {
#pragma unroll 1
    for (int tap = 1; tap <= filter.radius; ++tap) add_taps(tap);
  }
}

struct TileSearch {
  const Octave& octave;
  Tiling::Tile tile;
  float* differences;  // Three layers, used in turn.
  float* across;       // The source, filtered along its rows.
  float* source;
  // The top of this thread's strip.
  int x = static_cast<int>(threadIdx.x % kWidth);
  int y = static_cast<int>(threadIdx.x / kWidth) * kStrip;

  static __device__ int source_stride(int zoom, int reach) { return kWidth / zoom + 2 * reach + 1; }
  [[nodiscard]] __device__ float* difference(int layer) const {
    return differences + layer % 3 * kTileValues + y * kWidth + x;
  }

  __device__ void load_source(const Source& from, int zoom) const {
    const Plane<const float> plane = from.plane;
    const int stride = source_stride(zoom, from.reach), rows = kHeight / zoom + 2 * from.reach;
    const int left = tile.left / zoom - from.reach, top = tile.top / zoom - from.reach;
    const bool inner_rows = top >= 0 && top + rows <= plane.height;
    for (int column = x; column < stride - 1; column += kWidth) {
      const float* values = plane.data + mirror(left + column, plane.width);
      for (int row = y / kStrip; row < rows; row += kHeight / kStrip) {
        const int at = inner_rows ? top + row : mirror(top + row, plane.height);
        __pipeline_memcpy_async(source + row * stride + column, values + at * plane.stride, 4);
      }
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
  }

  // In the first pass neighbouring threads take neighbouring rows, whose strides are odd.
  template <int Zoom, int Radius>
  __device__ __forceinline__ void blur(const Filter& filter, int reach, Strip& out) const {
    const int radius = Radius > 0 ? Radius : filter.radius;
    const unsigned rows = kHeight / Zoom + 2 * radius;
    const int stride = source_stride(Zoom, reach);
#pragma unroll 1
    for (unsigned task = threadIdx.x; task < rows * (kWidth / kStrip); task += kThreads) {
      const int row = static_cast<int>(task % rows),
                column = static_cast<int>(task / rows) * kStrip;
      const float* first = source + (row + reach - radius) * stride + column / Zoom + reach;
      filter_strip<Zoom, Radius>(first, 1, filter, out);
#pragma unroll
      for (int i = 0; i < kStrip; ++i) across[row * kAcrossStride + column + i] = out[i];
    }
    __syncthreads();
    filter_strip<Zoom, Radius>(across + (y / Zoom + radius) * kAcrossStride + x, kAcrossStride,
                               filter, out);
  }

  // The radii of the default options have code of their own.
  template <int Zoom, int Radius = 9>
  __device__ __forceinline__ void blur_any(const Filter& filter, int reach, Strip& out) const {
    if constexpr (Radius < (Zoom == 1 ? 5 : 3)) {
      blur<Zoom, 0>(filter, reach, out);
    } else if (filter.radius == Radius) {
      blur<Zoom, Radius>(filter, reach, out);
    } else {
      blur_any<Zoom, Radius - 1>(filter, reach, out);
    }
  }

  __device__ __forceinline__ void compute_level(int level, Strip& out) const {
    const bool fine = level < octave.first_coarse;
    const Source& from = fine ? octave.fine : octave.coarse;
    if (level == 0 || level == octave.first_coarse) load_source(from, fine ? 1 : 2);
    if (fine) {
      blur_any<1>(octave.filters[level], from.reach, out);
    } else {
      blur_any<2>(octave.filters[level], from.reach, out);
    }
  }

  __device__ __forceinline__ void keep(const Plane<float> kept, const Strip& values) const {
    const int column = (tile.left + x) / 2, top = (tile.top + y) / 2;
    if (x % 2 != 0 || x >= kWidth - 2 || column >= kept.width) return;
    const int rows = min((kHeight - 2 - y) / 2, kept.height - top);
    float* first = &kept.at(column, top);
#pragma unroll
    for (int i = 0; i < kStrip / 2; ++i) {
      if (i < rows) first[i * kept.stride] = values[2 * i];
    }
  }

  // A bit for each sample of the strip that this tile searches.
  [[nodiscard]] __device__ unsigned searched() const {
    const auto inside = [](int at, int first, int side, int octave_side) {
      return at >= max(1, kBorder - first) && at < min(side - 1, octave_side - kBorder - first);
    };
    unsigned bits = 0;
#pragma unroll
    for (int i = 0; i < kStrip; ++i) bits |= inside(y + i, tile.top, kHeight, octave.height) << i;
    return inside(x, tile.left, kWidth, octave.width) ? bits : 0;
  }

  __device__ void list_extrema(int layer, unsigned candidates, const List<Extremum>& list) const {
    for (; candidates != 0; candidates &= candidates - 1) {
      const int i = __ffs(static_cast<int>(candidates)) - 1, at = i * kWidth;
      list_if_extremum(
          {difference(layer - 1) + at, difference(layer) + at, difference(layer + 1) + at}, kWidth,
          {tile.left + x, tile.top + y + i, layer, tile.octave}, list);
    }
  }
};

// Only samples that pass the threshold and their neighbours in the thread's own registers, which
// are those above and below in the strip and in scale, get the whole test.
__global__ void __launch_bounds__(kThreads, 4) search_tiles(const __grid_constant__ Search search) {
  extern __shared__ float memory[];
  __shared__ int4 octave_words[sizeof(Octave) / sizeof(int4)];
  static_assert(sizeof(Octave) / sizeof(int4) <= kThreads);
  const Tiling::Tile tile = search.tiling.tile(static_cast<int>(blockIdx.x));
  if (threadIdx.x < sizeof(Octave) / sizeof(int4)) {
    octave_words[threadIdx.x] =
        reinterpret_cast<const int4*>(search.space.octaves + tile.octave)[threadIdx.x];
  }
  __syncthreads();
  const Octave& octave = *reinterpret_cast<const Octave*>(octave_words);
  float* across = memory + 3 * kTileValues;
  const TileSearch work{octave, tile, memory, across,
                        across + search.tiling.source_rows * kAcrossStride};

  const int layers = search.space.layers;
  const unsigned searched = work.searched();
  Strip last_level = {}, last_difference = {};
  unsigned last_peaks = 0;
  for (int level = 0; level < layers + 3; ++level) {
    Strip values, difference;
    work.compute_level(level, values);
    if (level < layers) work.keep(octave.kept[level], values);

    float* stored = work.difference(level + 2);
#pragma unroll
    for (int i = 0; i < kStrip; ++i) stored[i * kWidth] = difference[i] = values[i] - last_level[i];
    unsigned peaks = 0, falling = 0;
    if (level >= 2) {
#pragma unroll
      for (int i = 0; i < kStrip; ++i) {
        const float size = fabsf(difference[i]);
        if (size <= fabsf(last_difference[i])) {
          falling |= 1U << i;
        } else if (size >= search.threshold && size >= fabsf(difference[max(i - 1, 0)]) &&
                   size >= fabsf(difference[min(i + 1, kStrip - 1)])) {
          peaks |= 1U << i;
        }
      }
    }
    __syncthreads();
    work.list_extrema(level - 2, last_peaks & falling, search.extrema);
    last_peaks = peaks & searched;
#pragma unroll
    for (int i = 0; i < kStrip; ++i) {
      last_level[i] = values[i];
      last_difference[i] = difference[i];
    }
  }
}

void search_all(const Context& context, const Search& search) {
  const Tiling& tiling = search.tiling;
  const int values = 3 * kTileValues + tiling.source_rows * kAcrossStride + tiling.source_values;
  launch(context, search_tiles, {tiling.count, kThreads, values * sizeof(float)}, search);
}

constexpr int kHalvedColumns = 64;
constexpr int kHalvedRows = 4;

__global__ void halve(Plane<const float> from, Plane<float> to) {
  constexpr int kReach = 3;
  const int x = static_cast<int>(blockIdx.x * kHalvedColumns + threadIdx.x);
  const int top = static_cast<int>(blockIdx.y) * kHalvedRows;
  if (x >= to.width) return;
  int columns[2 * kReach + 1];
#pragma unroll
  for (int i = -kReach; i <= kReach; ++i) columns[i + kReach] = mirror(2 * x + i, from.width);
  constexpr int kRows = 2 * (kHalvedRows + kReach) - 1;
  int rows[kRows];
#pragma unroll
  for (int y = 0; y < kRows; ++y) rows[y] = mirror(2 * top - kReach + y, from.height) * from.stride;
  float across[kRows];
#pragma unroll
  for (int y = 0; y < kRows; ++y) {
    across[y] = binomial([&](int i) { return from.data[rows[y] + columns[i + kReach]]; });
  }
#pragma unroll
  for (int y = 0; y < kHalvedRows; ++y) {
    const float value = binomial([&](int i) { return across[2 * y + kReach + i]; });
    if (top + y < to.height) to.at(x, top + y) = value;
  }
}

void build_pyramid(const Context& context, std::span<const Plane<float>> pyramid) {
  for (std::size_t i = 1; i < pyramid.size(); ++i) {
    const Plane<float>& to = pyramid[i];
    const dim3 blocks(ceil_div(to.width, kHalvedColumns), ceil_div(to.height, kHalvedRows));
    launch(context, halve, {blocks, kHalvedColumns}, Plane<const float>(pyramid[i - 1]), to);
  }
}

}  // namespace

const SearchKernels kSearchCuda = {kWidth, kHeight, 0, build_pyramid, search_all};

}  // namespace sift_detail

TIEPOINT_GPU_STEP(sift_detail::RefineExtremum);

}  // namespace tiepoint
