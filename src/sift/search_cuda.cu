// The search on the GPU: a block takes a tile through all its levels in shared memory.
#include <cuda_pipeline_primitives.h>

#include "core/launch.cuh"
#include "sift/kernels.h"

namespace tiepoint::sift_detail {
namespace {

constexpr int kWidth = 64;
constexpr int kHeight = 32;
constexpr int kTileValues = kWidth * kHeight;
// A thread filters a strip of samples at a time, loading each input once. In the second pass it has
// the same strip of a column in every level.
constexpr int kStrip = 16;
constexpr int kThreads = kTileValues / kStrip;
// In the first pass a warp takes this many rows.
constexpr int kWarpRows = kWarpSize * kStrip / kWidth;

using Strip = float[kStrip];

// With a `Radius` that is a constant, the loops unroll and equal loads merge.
template <int Zoom, int Radius>
__device__ __forceinline__ void filter_strip(const float* first, const Filter& filter, Strip& out) {
  const auto add_taps = [&](int tap) {
#pragma unroll
    for (int i = 0; i < kStrip / Zoom; ++i) {
      const float after = first[i + tap];
      out[i * Zoom] += filter.on[tap] * first[i - tap];
      out[i * Zoom] += filter.on[tap] * after;
      if constexpr (Zoom == 2) {
        out[2 * i + 1] += filter.between[tap - 1] * first[i + 1 - tap];
        out[2 * i + 1] += filter.between[tap - 1] * after;
      }
    }
  };
#pragma unroll
  for (int i = 0; i < kStrip; ++i) out[i] = i % Zoom == 0 ? filter.on[0] * first[i / Zoom] : 0;
  if constexpr (Radius > 0) {
#pragma unroll
    for (int tap = 1; tap <= Radius; ++tap) add_taps(tap);
  } else {
#pragma unroll 1
    for (int tap = 1; tap <= filter.radius; ++tap) add_taps(tap);
  }
}

// Where a column of the first pass's results starts. The odd stride and the gap keep a warp's
// reads, and its writes, in different banks.
TIEPOINT_HD int across_offset(int column, int rows) {
  return column * (rows + 1) + column / kWarpSize * kWarpRows;
}

// A part of a plane, which goes to shared memory with rows one value longer. Its height is even.
struct Window {
  int left, top, width, height;
};

constexpr int kCopiedRows = kThreads / kWidth;

__device__ __forceinline__ void copy_inner_window(const Plane<const float>& plane,
                                                  const Window& window, float* to) {
  const int first_row = static_cast<int>(threadIdx.x / kWidth), stride = window.width + 1;
#pragma unroll 1
  for (int x = static_cast<int>(threadIdx.x % kWidth); x < window.width; x += kWidth) {
    const float* from = &plane.at(window.left + x, window.top + first_row);
    float* first = to + first_row * stride + x;
#pragma unroll 4
    for (int y = 0; y < window.height; y += kCopiedRows) {
      __pipeline_memcpy_async(first + y * stride, from + y * plane.stride, sizeof(float));
    }
  }
}

__device__ __noinline__ void copy_mirrored_window(Plane<const float> plane, Window window,
                                                  float* to) {
  for (int x = static_cast<int>(threadIdx.x % kWidth); x < window.width; x += kWidth) {
    const float* from = plane.data + mirror(window.left + x, plane.width);
#pragma unroll 1
    for (int y = static_cast<int>(threadIdx.x / kWidth); y < window.height; y += kCopiedRows) {
      __pipeline_memcpy_async(to + y * (window.width + 1) + x,
                              from + mirror(window.top + y, plane.height) * plane.stride,
                              sizeof(float));
    }
  }
}

struct TileSearch {
  const Octave& octave;
  Tiling::Tile tile;
  float* differences;  // Three layers, used in turn.
  float* source;
  float* across;  // The source, filtered along its rows and transposed.
  // The top of this thread's strip.
  int x = static_cast<int>(threadIdx.x % kWidth);
  int y = static_cast<int>(threadIdx.x / kWidth) * kStrip;

  static __device__ int source_stride(int zoom, int reach) { return kWidth / zoom + 2 * reach + 1; }
  [[nodiscard]] __device__ float* difference(int layer) const {
    return differences + layer % 3 * kTileValues + y * kWidth + x;
  }

  __device__ void load_source(const Source& from, int zoom) const {
    const Plane<const float> plane = from.plane;
    const Window window{tile.left / zoom - from.reach, tile.top / zoom - from.reach,
                        source_stride(zoom, from.reach) - 1, kHeight / zoom + 2 * from.reach};
    if (plane.contains(window.left, window.top) &&
        plane.contains(window.left + window.width - 1, window.top + window.height - 1)) {
      copy_inner_window(plane, window, source);
    } else {
      copy_mirrored_window(plane, window, source);
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
  }

  // Both passes filter along rows of shared memory, in one loop, so that the code of all the levels
  // fits the instruction cache.
  template <int Zoom, int Radius>
  __device__ __forceinline__ void blur(const Filter& filter, int reach, Strip& out) const {
    const int radius = Radius > 0 ? Radius : filter.radius;
    const int rows = kHeight / Zoom + 2 * radius;
    const int lane = static_cast<int>(threadIdx.x % kWarpSize);
    const int column = lane / kWarpRows * kStrip;
    const int stride = source_stride(Zoom, reach);
    const float* in_source = source + (reach - radius) * stride + column / Zoom + reach;
    const float* in_across = across + across_offset(x, rows) + y / Zoom + radius;
    float* to = across + across_offset(column, rows);
    // Not always the same warp, and so the same part of the processor, gets the extra rows.
    int top = static_cast<int>((threadIdx.x / kWarpSize + blockIdx.x) % (kThreads / kWarpSize)) *
              kWarpRows;
#pragma unroll 1
    for (;; top += kThreads / kWarpSize * kWarpRows) {
      const bool second_pass = top >= rows;
      const int row = top + lane % kWarpRows;
      if (second_pass) __syncthreads();
      const float* first = second_pass ? in_across : in_source + min(row, rows - 1) * stride;
      filter_strip<Zoom, Radius>(first, filter, out);
      if (second_pass) return;
      if (row < rows) {
#pragma unroll
        for (int i = 0; i < kStrip; ++i) to[across_offset(i, rows) + row] = out[i];
      }
      __syncwarp();
    }
  }

  template <int Zoom, int Least, int Most>
  __device__ __forceinline__ void blur_within(const Filter& filter, int reach, Strip& out) const {
    if constexpr (constexpr int kMiddle = (Least + Most) / 2; Least == Most) {
      blur<Zoom, Least>(filter, reach, out);
    } else if (filter.radius <= kMiddle) {
      blur_within<Zoom, Least, kMiddle>(filter, reach, out);
    } else {
      blur_within<Zoom, kMiddle + 1, Most>(filter, reach, out);
    }
  }

  // The radii of the default options have code of their own.
  template <int Zoom>
  __device__ __forceinline__ void compute_level(const Source& from, bool load, const Filter& filter,
                                                Strip& out) const {
    constexpr int kLeast = Zoom == 1 ? 5 : 3, kMost = kUsualRadius;
    if (load) load_source(from, Zoom);
    if (filter.radius >= kLeast && filter.radius <= kMost) {
      blur_within<Zoom, kLeast, kMost>(filter, from.reach, out);
    } else {
      blur<Zoom, 0>(filter, from.reach, out);
    }
  }

  __device__ __forceinline__ void keep(const Plane<float> kept, const Strip& values) const {
    const int column = (tile.left + x) / 2, top = (tile.top + y) / 2;
    if (x % 2 != 0 || x >= kWidth - 2 || column >= kept.width) return;
    const int rows = min((kHeight - 2 - y) / 2, kept.height - top);
    float* to = kept.data + (top * kept.stride + column);
#pragma unroll
    for (int i = 0; i < kStrip / 2; ++i, to += kept.stride) {
      if (i < rows) *to = values[2 * i];
    }
  }

  // A bit for each sample of the strip that this tile searches.
  [[nodiscard]] __device__ unsigned searched() const {
    const SearchedPart part = searched_part(octave, tile, kWidth, kHeight);
    const auto rows_above = [&](int row) { return (1U << min(max(row - y, 0), kStrip)) - 1; };
    return x >= part.left && x < part.right ? rows_above(part.bottom) & ~rows_above(part.top) : 0;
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

// A bit for each i for which value(i) is negative. A NaN is not.
template <class Value>
__device__ __forceinline__ unsigned signs(const Value& value) {
  unsigned bits = 0;
#pragma unroll
  for (int i = kStrip - 1; i >= 0; --i) bits = __funnelshift_l(__float_as_uint(value(i)), bits, 1);
  return bits;
}

// The samples whose size reaches the threshold and those of their neighbours in the strip.
__device__ __forceinline__ unsigned peaks_of(const Strip& difference, float threshold) {
  const auto size = [&](int i) { return i < 0 || i == kStrip ? threshold : fabsf(difference[i]); };
  return ~signs([&](int i) { return size(i) - fmaxf(fmaxf(size(i - 1), threshold), size(i + 1)); });
}

// The samples that are larger than those of a stored layer.
__device__ __forceinline__ unsigned exceeding(const Strip& difference, const float* layer) {
  return signs([&](int i) { return fabsf(layer[i * kWidth]) - fabsf(difference[i]); });
}

// Only samples that beat their neighbours in the strip and in scale get the whole test.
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
  float* source = memory + 3 * kTileValues;
  const TileSearch work{octave, tile, memory, source, source + search.tiling.source_values};

  const int last = search.space.layers + 2, first_coarse = octave.first_coarse;
  const unsigned searched = work.searched();
  Strip last_level = {};
  unsigned last_peaks = 0;
  for (int level = 0; level <= last; ++level) {
    Strip values;
    if (level < first_coarse) {
      work.compute_level<1>(octave.fine, level == 0, octave.filters[level], values);
    } else {
      work.compute_level<2>(octave.coarse, level == first_coarse, octave.filters[level], values);
    }
    if (level == 0 || level == search.space.middle_level()) {
      work.keep(octave.kept[level == 0 ? 0 : 1], values);
    }

    unsigned candidates = 0;
    if (level > 0) {
      Strip difference;
      float* stored = work.difference(level - 1);
#pragma unroll
      for (int i = 0; i < kStrip; ++i)
        stored[i * kWidth] = difference[i] = values[i] - last_level[i];
      const unsigned peaks =
          level > 1 && level < last ? peaks_of(difference, search.threshold) & searched : 0;
      const unsigned rising =
          (peaks | last_peaks) != 0 ? exceeding(difference, work.difference(level - 2)) : 0;
      candidates = last_peaks & ~rising;
      last_peaks = peaks & rising;
    }
#pragma unroll
    for (int i = 0; i < kStrip; ++i) last_level[i] = values[i];
    const bool any_peaks = __syncthreads_or(last_peaks != 0) != 0;
    if (candidates != 0) work.list_extrema(level - 2, candidates, search.extrema);
    // The last level serves only to judge the peaks before it.
    if (level == last - 1 && !any_peaks) return;
  }
}

void search_all(const Context& context, const Search& search) {
  const Tiling& tiling = search.tiling;
  const int values =
      3 * kTileValues + tiling.source_values + across_offset(kWidth, tiling.source_rows);
  launch(context, search_tiles, {tiling.count, kThreads, values * sizeof(float)}, search);
}

void refine_extrema(const Context& context, const RefineExtremum& step) {
  for_each_on_gpu(context, step.extrema.capacity, step);
}

}  // namespace

const SearchKernels kSearchCuda = {kWidth,     kHeight,       0, fill_pyramid_cuda,
                                   search_all, refine_extrema};

}  // namespace tiepoint::sift_detail
