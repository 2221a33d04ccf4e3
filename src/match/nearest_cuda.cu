// Each warp compares a few queries, held in registers, with a slice of the candidates, and merges
// its two best into the result with atomic minima. Neighbours are distinct numbers, so the order of
// the merges does not matter.
#include <algorithm>
#include <climits>

#include "core/launch.cuh"
#include "core/mma.cuh"
#include "core/team.h"
#include "match/nearest.h"

namespace tiepoint {
namespace {

constexpr int kWarps = 4;
constexpr int kThreads = kWarps * kWarpSize;
constexpr int kMostBlocks = 8192;

// One block's work.
struct Piece {
  int first_query;
  int first_candidate;
  int end_candidate;
};

// Calls body(piece) for this block's share of all pairs of descriptors.
template <class Body>
__device__ __forceinline__ void for_pieces(const NearestSearch& search, int queries, int slice,
                                           const Body& body) {
  const int candidates = round_up(*search.candidates.count, kRowMultiple);
  const int groups = ceil_div(*search.queries.count, queries);
  const long long pieces = static_cast<long long>(groups) * ceil_div(candidates, slice);
  for (long long piece = blockIdx.x; piece < pieces; piece += gridDim.x) {
    const int first = static_cast<int>(piece / groups) * slice;
    body(Piece{static_cast<int>(piece % groups) * queries, first, min(first + slice, candidates)});
  }
}

__device__ __forceinline__ void keep_two(TwoNearest& two, Neighbour neighbour) {
  two.second = min(two.second, max(two.first, neighbour));
  two.first = min(two.first, neighbour);
}

// Whatever loses the contest for first place goes on to the contest for second.
__device__ __forceinline__ void merge(TwoNearest* shared, const TwoNearest& own) {
  if (own.first == kNoNeighbour) return;
  const Neighbour displaced = max(atomic_min(&shared->first, own.first), own.first);
  atomic_min(&shared->second, min(displaced, own.second));
}

// A lane's two best for one query, as (|b|^2 - 2 a.b) << 8 | place, where place counts the
// candidates that the lane has seen in this slice.
struct Keys {
  int first = INT_MAX;
  int second = INT_MAX;

  __device__ __forceinline__ void add(int a, int b) {
    const int low = min(a, b);
    second = __vimin3_s32(second, max(a, b), max(first, low));
    first = min(first, low);
  }
};

constexpr int kTiles = 4;  // Of 16 queries, for each warp.
constexpr int kWarpQueries = 16 * kTiles;
constexpr int kLongestSlice = 1024;  // A lane sees a quarter, whose places fit in 8 bits.
static_assert(kRowMultiple % kWarpQueries == 0);

// A lane's 32 bytes of one descriptor. A dot product may take the bytes in any order, so they come
// straight from global memory in two wide loads.
struct Quarter {
  uint4 low;
  uint4 high;

  __device__ __forceinline__ static Quarter load(const PaddedRows& rows, int row, int part) {
    const uint4* words = static_cast<const uint4*>(rows.values) + std::size_t{8} * row + part;
    return {__ldg(words), __ldg(words + 4)};
  }

  [[nodiscard]] __device__ __forceinline__ std::uint32_t word(int i) const {
    const std::uint32_t words[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
    return words[i];
  }
};

// The four lanes that share a query combine their keys; all get the result.
__device__ __forceinline__ TwoNearest gather_quad(const Keys& keys, int norm, int first_candidate,
                                                  int part) {
  const auto neighbour = [&](int key) {
    const int place = key & 255;
    const int index = first_candidate + 8 * (place / 2) + 2 * part + place % 2;
    return key >> 8 == kPaddingNorm ? kNoNeighbour
                                    : make_neighbour(static_cast<float>(norm + (key >> 8)), index);
  };
  TwoNearest two{neighbour(keys.first), neighbour(keys.second)};
#pragma unroll
  for (int distance = 1; distance <= 2; distance *= 2) {
    const Neighbour first = __shfl_xor_sync(kWholeWarp, two.first, distance);
    two.second = min(two.second, __shfl_xor_sync(kWholeWarp, two.second, distance));
    keep_two(two, first);
  }
  return two;
}

__global__ void __launch_bounds__(kThreads, 3)
    nearest_bytes(const __grid_constant__ NearestSearch search) {
  const int lane = static_cast<int>(threadIdx.x) % kWarpSize;
  const int row = lane / 4;
  const int part = lane % 4;
  const int queries = *search.queries.count;
  // Shorter slices give a small job enough pieces to fill the GPU.
  const float pairs = static_cast<float>(queries) * static_cast<float>(*search.candidates.count);
  const int slice = pairs > 4e7F ? kLongestSlice : kLongestSlice / 4;

  for_pieces(search, kWarps * kWarpQueries, slice, [&](const Piece& piece) {
    const int first = piece.first_query + static_cast<int>(threadIdx.x) / kWarpSize * kWarpQueries;
    if (first >= queries) return;
    std::uint32_t a[kTiles][4][4];
#pragma unroll
    for (int half = 0; half < 2 * kTiles; ++half) {
      const Quarter query = Quarter::load(search.queries, first + 8 * half + row, part);
#pragma unroll
      for (int i = 0; i < 8; ++i) a[half / 2][i / 2][half % 2 + 2 * (i % 2)] = query.word(i);
    }

    Keys keys[2 * kTiles];
    const int2* norms = reinterpret_cast<const int2*>(search.candidates.norms) + part;
    Quarter next = Quarter::load(search.candidates, piece.first_candidate + row, part);
    int2 next_norm = __ldg(norms + piece.first_candidate / 2);
#pragma unroll 2
    for (int column = piece.first_candidate; column < piece.end_candidate; column += 8) {
      const Quarter b = next;
      const int place = (column - piece.first_candidate) / 4;
      const int left = next_norm.x * 256 + place;
      const int right = next_norm.y * 256 + place + 1;
      const int ahead = min(column + 8, piece.end_candidate - 8);
      next = Quarter::load(search.candidates, ahead + row, part);
      next_norm = __ldg(norms + ahead / 2);
      int dots[kTiles][4] = {};
#pragma unroll
      for (int i = 0; i < 4 * kTiles; ++i) {
        const int k = i / kTiles;
        mma_u8(dots[i % kTiles], a[i % kTiles][k], b.word(2 * k), b.word(2 * k + 1));
      }
#pragma unroll
      for (int half = 0; half < 2 * kTiles; ++half) {
        // The product alone may pass 2^31, which unsigned arithmetic allows.
        const int* dot = &dots[half / 2][2 * (half % 2)];
        keys[half].add(static_cast<int>(left - 512U * dot[0]),
                       static_cast<int>(right - 512U * dot[1]));
      }
    }

    // Each lane of a quad keeps two of its eight queries, so that the merges overlap.
    TwoNearest own[2];
#pragma unroll
    for (int half = 0; half < 2 * kTiles; ++half) {
      const int norm = search.queries.norms[first + 8 * half + row];
      const TwoNearest two = gather_quad(keys[half], norm, piece.first_candidate, part);
      if (half % 4 == part) own[half / 4] = two;
    }
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const int query = first + 8 * (4 * i + part) + row;
      if (query < queries) merge(search.nearest + query, own[i]);
    }
  });
}

constexpr int kFloatSlice = 256;
constexpr int kFloatColumns = 32;

// A thread has one query. All threads of a warp read the same candidate, which is a broadcast.
__global__ void __launch_bounds__(kThreads)
    nearest_floats(const __grid_constant__ NearestSearch search) {
  const std::size_t quads = search.queries.length / 4;
  for_pieces(search, kThreads, kFloatSlice, [&](const Piece& piece) {
    const int query = piece.first_query + static_cast<int>(threadIdx.x);
    if (query >= *search.queries.count) return;
    const float4* own = static_cast<const float4*>(search.queries.values) + query * quads;
    TwoNearest two;
    for (int column = piece.first_candidate; column < piece.end_candidate;
         column += kFloatColumns) {
      const float4* others = static_cast<const float4*>(search.candidates.values) + column * quads;
      float sums[kFloatColumns] = {};
      for (std::size_t k = 0; k < quads; ++k) {
        const float4 a = __ldg(own + k);
#pragma unroll
        for (int i = 0; i < kFloatColumns; ++i) {
          const float4 b = __ldg(others + i * quads + k);
          for (const float gap : {a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w}) sums[i] += gap * gap;
        }
      }
#pragma unroll
      for (int i = 0; i < kFloatColumns; ++i) {
        if (sums[i] < kInfinity) keep_two(two, make_neighbour(sums[i], column + i));
      }
    }
    merge(search.nearest + query, two);
  });
}

}  // namespace

void find_nearest_cuda(const Context& context, const NearestSearch& search) {
  const long long pieces = static_cast<long long>(ceil_div(search.queries.capacity, kThreads)) *
                           ceil_div(search.candidates.capacity, kFloatSlice);
  const bool bytes = search.queries.norms != nullptr;
  const auto blocks =
      std::min<long long>(bytes ? ceil_div(pieces, 8LL) + 256 : pieces, kMostBlocks);
  launch(context, bytes ? nearest_bytes : nearest_floats, {static_cast<int>(blocks), kThreads},
         search);
}

}  // namespace tiepoint
