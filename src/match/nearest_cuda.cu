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
constexpr int kBlocksPerProcessor = 4;

// A lane of nearest_bytes sees a quarter of a slice, whose places fit in 8 bits.
constexpr int kLongestSlice = 1024;

// One block's work.
struct Piece {
  int first_query;
  int first_candidate;
  int end_candidate;
};

// Calls body(piece) for this block's share of all pairs of descriptors. Slices are cut so that
// every block gets about the same number of pieces.
template <class Body>
__device__ __forceinline__ void for_pieces(const NearestSearch& search, int queries, int multiple,
                                           const Body& body) {
  const int candidates = round_up(*search.candidates.count, kRowMultiple);
  const int groups = ceil_div(*search.queries.count, queries);
  if (candidates == 0 || groups == 0) return;
  const long long fewest = static_cast<long long>(groups) * ceil_div(candidates, kLongestSlice);
  const auto slices = static_cast<int>(round_up<long long>(fewest, gridDim.x) / groups);
  const int slice = round_up(ceil_div(candidates, slices), multiple);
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

// The two best of kLanes neighbouring lanes, for all of them.
template <int kLanes>
__device__ __forceinline__ TwoNearest gather(TwoNearest two) {
#pragma unroll
  for (int distance = 1; distance < kLanes; distance *= 2) {
    const Neighbour first = __shfl_xor_sync(kWholeWarp, two.first, distance);
    two.second = min(two.second, __shfl_xor_sync(kWholeWarp, two.second, distance));
    keep_two(two, first);
  }
  return two;
}

// Whatever loses the contest for first place goes on to the contest for second.
__device__ __forceinline__ void merge(TwoNearest* shared, const TwoNearest& own) {
  if (own.first == kNoNeighbour) return;
  const Neighbour displaced = max(atomic_min(&shared->first, own.first), own.first);
  atomic_min(&shared->second, min(displaced, own.second));
}

// A lane's two best for one query, as (|b|^2 - 2 a.b) << 8 | place, where place counts the
// candidates that the lane has seen in this slice. Keeping two of every key would take longer than
// the products, so only the best of each run of eight is offered; rescan_best_run makes up for
// that.
struct Keys {
  int first = INT_MAX;
  int second = INT_MAX;

  __device__ __forceinline__ void offer(int key) {
    second = min(second, max(first, key));
    first = min(first, key);
  }
};

constexpr int kRun = 8;
constexpr int kTiles = 4;  // Of 16 queries, for each warp.
constexpr int kWarpQueries = 16 * kTiles;
static_assert(kRowMultiple % kWarpQueries == 0);

// A lane's 32 bytes of one descriptor. A dot product may take the bytes in any order, so they come
// straight from global memory in two wide loads.
struct Quarter {
  uint4 low;
  uint4 high;

  __device__ __forceinline__ static Quarter load(const uint4* words) {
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
  return gather<4>({neighbour(keys.first), neighbour(keys.second)});
}

__device__ __forceinline__ const uint4* words_of(const PaddedRows& rows, int row, int part) {
  return static_cast<const uint4*>(rows.values) + std::size_t{8} * row + part;
}

// A warp's queries, as the tensor cores take them. A lane has a part of every eighth: its `halves`.
struct Queries {
  static constexpr int kHalves = 2 * kTiles;
  std::uint32_t a[kTiles][4][4];

  __device__ __forceinline__ Queries(const PaddedRows& rows, int first_row, int part) {
    // A zero that the compiler cannot see. Without it the words stay in the registers of their wide
    // loads, and are moved into the tensor cores' order again for every product.
    const std::uint32_t zero = rows.length - kByteLength;
#pragma unroll
    for (int half = 0; half < kHalves; ++half) {
      const Quarter query = Quarter::load(words_of(rows, first_row + 8 * half, part));
#pragma unroll
      for (int i = 0; i < 8; ++i) a[half / 2][i / 2][half % 2 + 2 * (i % 2)] = query.word(i) ^ zero;
    }
  }

  // Lowers each half's key by those of the lane's two among eight candidates.
  __device__ __forceinline__ void compare(const Quarter& b, int2 norms, int place,
                                          int (&lowest)[kHalves]) const {
    int dots[kTiles][4] = {};
#pragma unroll
    for (int i = 0; i < 4 * kTiles; ++i) {
      const int k = i / kTiles;
      mma_u8(dots[i % kTiles], a[i % kTiles][k], b.word(2 * k), b.word(2 * k + 1));
    }
    const int left = norms.x * 256 + place;
    const int right = norms.y * 256 + place + 1;
#pragma unroll
    for (int half = 0; half < kHalves; ++half) {
      // The product alone may pass 2^31, which unsigned arithmetic allows.
      const int* dot = &dots[half / 2][2 * (half % 2)];
      lowest[half] = __vimin3_s32(lowest[half], static_cast<int>(left - 512U * dot[0]),
                                  static_cast<int>(right - 512U * dot[1]));
    }
  }

  // Each load is a step ahead of its use.
  __device__ __forceinline__ void scan(const PaddedRows& candidates, const Piece& piece, int row,
                                       int part, Keys (&keys)[kHalves]) const {
    const uint4* values = words_of(candidates, piece.first_candidate + row, part);
    const int2* norms =
        reinterpret_cast<const int2*>(candidates.norms + piece.first_candidate) + part;
    Quarter next = Quarter::load(values);
    int2 next_norms = __ldg(norms);
    const int places = (piece.end_candidate - piece.first_candidate) / 4;
    for (int run = 0; run < places; run += kRun) {
      int lowest[kHalves];
#pragma unroll
      for (int& key : lowest) key = INT_MAX;
#pragma unroll
      for (int step = 0; step < kRun; step += 2) {
        const Quarter b = next;
        const int2 b_norms = next_norms;
        next = Quarter::load(values += 64);
        next_norms = __ldg(norms += 4);
        compare(b, b_norms, run + step, lowest);
      }
#pragma unroll
      for (int half = 0; half < kHalves; ++half) keys[half].offer(lowest[half]);
    }
  }
};

__global__ void __launch_bounds__(kThreads, kBlocksPerProcessor)
    nearest_bytes(const __grid_constant__ NearestSearch search) {
  const int lane = static_cast<int>(threadIdx.x) % kWarpSize;
  const int row = lane / 4;
  const int part = lane % 4;
  const int queries = *search.queries.count;
  for_pieces(search, kWarps * kWarpQueries, 4 * kRun, [&](const Piece& piece) {
    const int first = piece.first_query + static_cast<int>(threadIdx.x) / kWarpSize * kWarpQueries;
    if (first >= queries) return;
    Keys keys[Queries::kHalves];
    Queries(search.queries, first + row, part).scan(search.candidates, piece, row, part, keys);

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

// The second nearest may have been in one run with the nearest. Each of eight threads takes 16
// bytes of all that run's candidates.
__global__ void rescan_best_run(const __grid_constant__ NearestSearch search) {
  const int thread = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int query = thread / 8;
  if (query >= *search.queries.count || *search.candidates.count == 0) return;
  const auto piece = [&](const PaddedRows& rows, int row) {
    return __ldg(words_of(rows, row, thread % 8));
  };
  const unsigned team = 0xffU << (threadIdx.x % kWarpSize / 8 * 8);
  const uint4 a = piece(search.queries, query);
  const int best = index_of(search.nearest[query].first);
  Neighbour second = kNoNeighbour;
#pragma unroll
  for (int place = 0; place < kRun; ++place) {
    const int index = best / 32 * 32 + 8 * (place / 2) + best % 8 / 2 * 2 + place % 2;
    const uint4 b = piece(search.candidates, index);
    unsigned sum = 0;
    for (const unsigned gaps : {__vabsdiffu4(a.x, b.x), __vabsdiffu4(a.y, b.y),
                                __vabsdiffu4(a.z, b.z), __vabsdiffu4(a.w, b.w)}) {
      sum = __dp4a(gaps, gaps, sum);
    }
    for (const int distance : {1, 2, 4}) sum += __shfl_xor_sync(team, sum, distance);
    if (index == best || index >= *search.candidates.count) continue;
    second = min(second, make_neighbour(static_cast<float>(sum), index));
  }
  if (thread % 8 == 0) atomic_min(&search.nearest[query].second, second);
}

constexpr int kFloatTile = 64;   // Queries, and candidates, that a block compares at a time.
constexpr int kFloatDepth = 16;  // Their values in shared memory, in fours.
static_assert(kRowMultiple % kFloatTile == 0);

// The odd pitch spreads the rows over the banks.
using FloatTile = float4[kFloatTile][kFloatDepth + 1];

__device__ __forceinline__ void stage(const PaddedRows& rows, int first_row, int first_quad,
                                      FloatTile& tile) {
  const int quads = rows.length / 4;
  const auto* values = static_cast<const float4*>(rows.values);
#pragma unroll
  for (int step = 0; step < kFloatTile * kFloatDepth; step += kThreads) {
    const int i = step + static_cast<int>(threadIdx.x);
    const int quad = first_quad + i % kFloatDepth;
    const std::ptrdiff_t row = first_row + i / kFloatDepth;
    if (quad < quads) tile[i / kFloatDepth][i % kFloatDepth] = __ldg(values + row * quads + quad);
  }
}

// A thread has every 16th query and every 8th candidate of the tiles.
__device__ __forceinline__ void add_squares(const FloatTile& queries, const FloatTile& candidates,
                                            int row, int column, int quads, float (&sums)[4][8]) {
  for (int k = 0; k < quads; ++k) {
#pragma unroll
    for (int i = 0; i < 32; ++i) {
      const float4 a = queries[row + i % 4 * 16][k];
      const float4 b = candidates[column + i / 4 * 8][k];
      float& sum = sums[i % 4][i / 4];
      for (const float gap : {a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w}) sum += gap * gap;
    }
  }
}

__global__ void __launch_bounds__(kThreads, kBlocksPerProcessor)
    nearest_floats(const __grid_constant__ NearestSearch search) {
  __shared__ FloatTile queries;
  __shared__ FloatTile candidates;
  const int row = static_cast<int>(threadIdx.x) / 8;
  const int column = static_cast<int>(threadIdx.x) % 8;
  const int quads = search.queries.length / 4;
  for_pieces(search, kFloatTile, kFloatTile, [&](const Piece& piece) {
    TwoNearest two[4];
    for (int first = piece.first_candidate; first < piece.end_candidate; first += kFloatTile) {
      float sums[4][8] = {};
      for (int quad = 0; quad < quads; quad += kFloatDepth) {
        __syncthreads();
        stage(search.queries, piece.first_query, quad, queries);
        stage(search.candidates, first, quad, candidates);
        __syncthreads();
        add_squares(queries, candidates, row, column, min(kFloatDepth, quads - quad), sums);
      }
#pragma unroll
      for (int i = 0; i < 32; ++i) {
        const float sum = sums[i % 4][i / 4];
        if (sum < kInfinity) keep_two(two[i % 4], make_neighbour(sum, first + column + i / 4 * 8));
      }
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const TwoNearest best = gather<8>(two[i]);
      const int query = piece.first_query + row + 16 * i;
      if (column == i && query < *search.queries.count) merge(search.nearest + query, best);
    }
  });
}

}  // namespace

void find_nearest_cuda(const Context& context, const NearestSearch& search) {
  int processors = 0;
  check_cuda(
      cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, context.device().index));
  const bool bytes = search.queries.norms != nullptr;
  launch(context, bytes ? nearest_bytes : nearest_floats,
         {kBlocksPerProcessor * processors, kThreads}, search);
  if (bytes)
    launch(context, rescan_best_run, {search.queries.capacity * 8 / kThreads, kThreads}, search);
}

}  // namespace tiepoint
