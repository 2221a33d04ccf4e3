#include <utility>

#include "core/launch.cuh"
#include "features/ranking.h"

namespace tiepoint {
namespace {

// The number of keypoints is known only on the GPU, so a fixed number of blocks loop over the work.
constexpr int kBlocks = 256;
constexpr int kGroupBlocks = 8;
constexpr int kRun = 256;
constexpr int kRunsAtOnce = 8;

// The response nearly always settles the order, so whole keys are compared only where it ties.
using Head = std::uint32_t;
constexpr Head kLastHead = ~Head{0};

__device__ Head head_of(RankKey key) { return static_cast<Head>(key >> 96); }

// A key's place in its run is the number of keys before it.
__global__ void __launch_bounds__(kRun) sort_runs(const Ranking ranking) {
  __shared__ RankKey keys[kRun];
  __shared__ __align__(16) Head heads[kRun];
  __shared__ int tied_count[kRun], tied[kRun];
  const int count = ranking.found.size();
  const int own = static_cast<int>(threadIdx.x);
  for (int first = static_cast<int>(blockIdx.x) * kRun; first < count; first += kBlocks * kRun) {
    const int index = first + own;
    const RankKey key = index < count ? rank_key(ranking.found.items[index]) : ~RankKey{0};
    __syncthreads();
    keys[own] = key;
    heads[own] = head_of(key);
    tied_count[own] = 0;
    __syncthreads();
    int first_tied = 0;
#pragma unroll 32
    for (const Head head : heads) first_tied += head < head_of(key);
    if (index < count) tied[first_tied + atomicAdd(&tied_count[first_tied], 1)] = own;
    __syncthreads();
    if (index >= count) continue;
    int place = first_tied;
    for (int i = 0; i < tied_count[first_tied]; ++i) {
      const int other = tied[first_tied + i];
      place += keys[other] < key + (other < own ? 1 : 0);
    }
    ranking.keys[first + place] = key;
    ranking.key_sources[first + place] = index;
    ranking.ranks[index] = place;
  }
}

// The number of places in a sorted run for which is_before(place) holds.
template <class IsBefore>
__device__ __forceinline__ int count_in_run(const IsBefore& is_before) {
  int count = 0;
#pragma unroll
  for (int step = kRun / 2; step > 0; step /= 2) count += is_before(count + step - 1) ? step : 0;
  return count + is_before(count);
}

// Of equal keys, those of the earlier run come first.
__global__ void __launch_bounds__(kRun) count_keys_before(const Ranking ranking) {
  __shared__ Head heads[kRunsAtOnce][kRun];
  const int count = ranking.found.size();
  const int runs = ceil_div(count, kRun), groups = ceil_div(runs, kRunsAtOnce);
  const int own = static_cast<int>(threadIdx.x);
  for (int run = static_cast<int>(blockIdx.x); run < runs; run += kBlocks) {
    const int index = min(run * kRun + own, count - 1);
    const RankKey key = ranking.keys[index];
    const int source = ranking.key_sources[index];
    int before = 0;
    for (int group = static_cast<int>(blockIdx.y); group < groups; group += kGroupBlocks) {
      const int first_run = group * kRunsAtOnce;
      __syncthreads();
#pragma unroll
      for (int i = 0; i < kRunsAtOnce; ++i) {
        const int at = (first_run + i) * kRun + own;
        heads[i][own] = at < count && first_run + i != run ? head_of(ranking.keys[at]) : kLastHead;
      }
      __syncthreads();
      unsigned ties = 0;
#pragma unroll
      for (int i = 0; i < kRunsAtOnce; ++i) {
        const int found = count_in_run([&](int at) { return heads[i][at] < head_of(key); });
        const bool tie = heads[i][min(found, kRun - 1)] == head_of(key);
        ties |= tie << i;
        before += tie ? 0 : found;
      }
      for (; ties != 0; ties &= ties - 1) {
        const int other = first_run + __ffs(static_cast<int>(ties)) - 1;
        const RankKey limit = key + (other < run ? 1 : 0);
        before += count_in_run([&](int at) {
          return other * kRun + at < count && ranking.keys[other * kRun + at] < limit;
        });
      }
    }
    if (run * kRun + own < count && before > 0) atomicAdd(&ranking.ranks[source], before);
  }
}

struct SortedRuns {
  RankKey* keys;
  int* sources;
};

// Merges each pair of runs of this length, and the last time sets the ranks.
__global__ void merge_runs(const Ranking ranking, SortedRuns from, SortedRuns to, int length) {
  const int count = ranking.found.size();
  const int index = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (index >= count) return;
  const int own_first = index / length * length, other_first = own_first ^ length;
  const RankKey key = from.keys[index], limit = key + (other_first < own_first ? 1 : 0);
  int before = 0;
  for (int step = length; step > 0; step /= 2) {
    const int at = other_first + before + step - 1;
    if (before + step <= length && at < count && from.keys[at] < limit) before += step;
  }
  const int place = min(own_first, other_first) + index - own_first + before;
  to.keys[place] = key;
  to.sources[place] = from.sources[index];
  if (2 * length >= ranking.found.capacity) ranking.ranks[from.sources[index]] = place;
}

}  // namespace

void rank_keypoints_cuda(const Context& context, const Ranking& ranking) {
  launch(context, sort_runs, {kBlocks, kRun}, ranking);
  // Comparing all runs with each other takes one launch, but time that grows with the square.
  constexpr int kMostForOneLaunch = 1 << 20;
  const int capacity = ranking.found.capacity;
  if (capacity <= kMostForOneLaunch) {
    launch(context, count_keys_before, {dim3(kBlocks, kGroupBlocks), kRun}, ranking);
    return;
  }
  SortedRuns from{ranking.keys, ranking.key_sources};
  SortedRuns to{ranking.spare, reinterpret_cast<int*>(ranking.spare + capacity)};
  for (int length = kRun; length < capacity; length *= 2) {
    launch(context, merge_runs, {ceil_div(capacity, kRun), kRun}, ranking, from, to, length);
    std::swap(from, to);
  }
}

TIEPOINT_GPU_STEP(KeepStrongest);

}  // namespace tiepoint
