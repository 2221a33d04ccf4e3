#include "core/launch.cuh"
#include "features/ranking.h"

namespace tiepoint {
namespace {

// The number of keypoints is known only on the GPU, so a fixed number of blocks loop over the work.
constexpr int kBlocks = 1024;
constexpr int kRun = 256;
constexpr int kRunsAtOnce = 8;
constexpr RankKey kLastKey = ~RankKey{0};

// A key's place in its run is the number of keys before it.
__global__ void __launch_bounds__(kRun) sort_runs(const Ranking ranking) {
  __shared__ RankKey keys[kRun];
  const int count = ranking.found.size();
  const int own = static_cast<int>(threadIdx.x);
  for (int first = static_cast<int>(blockIdx.x) * kRun; first < count; first += kBlocks * kRun) {
    const int index = first + own;
    const RankKey key = index < count ? rank_key(ranking.found.items[index]) : kLastKey;
    __syncthreads();
    keys[own] = key;
    __syncthreads();
    if (index >= count) continue;
    int place = 0;
#pragma unroll 8
    for (int i = 0; i < own; ++i) place += keys[i] <= key;
#pragma unroll 8
    for (int i = own + 1; i < kRun; ++i) place += keys[i] < key;
    ranking.keys[first + place] = key;
    ranking.key_sources[first + place] = index;
    ranking.ranks[index] = place;
  }
}

__device__ __forceinline__ int count_below(const RankKey (&sorted)[kRun], RankKey limit) {
  int below = 0;
#pragma unroll
  for (int step = kRun / 2; step > 0; step /= 2)
    below += sorted[below + step - 1] < limit ? step : 0;
  return below + (sorted[below] < limit);
}

// Of equal keys, those of the earlier run come first.
__global__ void __launch_bounds__(kRun) count_keys_before(const Ranking ranking) {
  __shared__ RankKey others[kRunsAtOnce][kRun];
  const int count = ranking.found.size();
  const int runs = ceil_div(count, kRun);
  const int own = static_cast<int>(threadIdx.x);
  const auto key_at = [&](int run) {
    return run * kRun + own < count ? ranking.keys[run * kRun + own] : kLastKey;
  };
  const std::int64_t tasks = std::int64_t{runs} * ceil_div(runs, kRunsAtOnce);
  for (std::int64_t task = blockIdx.x; task < tasks; task += kBlocks) {
    const int run = static_cast<int>(task % runs);
    const int first_other = static_cast<int>(task / runs) * kRunsAtOnce;
    const RankKey key = key_at(run);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < kRunsAtOnce; ++i) others[i][own] = key_at(first_other + i);
    __syncthreads();
    if (run * kRun + own >= count) continue;
    int before = 0;
#pragma unroll
    for (int i = 0; i < kRunsAtOnce; ++i) {
      const int below = count_below(others[i], key + (first_other + i < run ? 1 : 0));
      before += first_other + i == run ? 0 : below;
    }
    atomicAdd(&ranking.ranks[ranking.key_sources[run * kRun + own]], before);
  }
}

}  // namespace

void rank_keypoints_cuda(const Context& context, const Ranking& ranking) {
  launch(context, sort_runs, {kBlocks, kRun}, ranking);
  launch(context, count_keys_before, {kBlocks, kRun}, ranking);
}

TIEPOINT_GPU_STEP(KeepStrongest);

}  // namespace tiepoint
