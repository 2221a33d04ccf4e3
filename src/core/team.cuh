// The GPU side of core/team.h.
#pragma once

#include "core/launch.cuh"
#include "core/team.h"

namespace tiepoint {

struct BlockTeam {
  static constexpr int kWarps = 8;
  static constexpr int kThreads = kWarps * kWarpSize;

  template <class T, std::size_t N, class Add>
  [[nodiscard]] __device__ __forceinline__ std::array<T, N> sum(int count, const Add& add) const {
    static_assert(N <= kThreads);
    __shared__ T of_warp[kWarps][N];
    __shared__ T of_block[N];
    const int member = static_cast<int>(threadIdx.x);
    std::array<T, N> totals{};
    for (int index = member; index < count; index += kThreads) add(index, totals);
#pragma unroll
    for (std::size_t i = 0; i < N; ++i) {
      const T total = warp_sum(totals[i]);
      if (member % kWarpSize == 0) of_warp[member / kWarpSize][i] = total;
    }
    __syncthreads();
    if (member < static_cast<int>(N)) {
      T total = 0;
      for (const auto& warp : of_warp) total += warp[member];
      of_block[member] = total;
    }
    __syncthreads();
#pragma unroll
    for (std::size_t i = 0; i < N; ++i) totals[i] = of_block[i];
    return totals;
  }

  template <class Body>
  __device__ __forceinline__ void each(int count, const Body& body) const {
    __syncthreads();
    for (int index = static_cast<int>(threadIdx.x); index < count; index += kThreads) body(index);
    __syncthreads();
  }
};

template <class Step>
__global__ void __launch_bounds__(BlockTeam::kThreads)
    run_team_step(const __grid_constant__ Step step) {
  step(BlockTeam{}, static_cast<int>(blockIdx.x));
}

template <class Step>
void for_each_team_on_gpu(const Context& context, int count, const Step& step) {
  launch(context, run_team_step<Step>, {count, BlockTeam::kThreads}, step);
}

}  // namespace tiepoint

// Compiles a step of for_each_team for the GPU. Goes in one .cu file, in namespace tiepoint.
#define TIEPOINT_GPU_TEAM_STEP(...) \
  template void for_each_team_on_gpu(const Context&, int, const __VA_ARGS__&)
