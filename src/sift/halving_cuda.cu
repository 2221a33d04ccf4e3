#include <algorithm>

#include "core/launch.cuh"
#include "sift/kernels.h"

namespace tiepoint::sift_detail {
namespace {

// Planes first - 1 to last of the pyramid. Only a single block may be given more than one to fill.
struct Halving {
  Plane<float> planes[kMaxOctaves + 1];
  int first;
  int last;
};

constexpr int kHalvedRows = 4;

// As mirror, for an index that is less than the size outside.
__device__ int reflect(int index, int size) {
  return max(size - 1 - abs(size - 1 - abs(index)), 0);
}

__global__ void __launch_bounds__(1024) halve(const __grid_constant__ Halving halving) {
  constexpr int kReach = 3;
  constexpr int kRows = 2 * (kHalvedRows + kReach) - 1;
  for (int index = halving.first; index <= halving.last; ++index) {
    const Plane<float>&from = halving.planes[index - 1], &to = halving.planes[index];
    const int tasks = to.width * ceil_div(to.height, kHalvedRows);
    for (int task = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); task < tasks;
         task += static_cast<int>(gridDim.x * blockDim.x)) {
      const int x = task % to.width, top = task / to.width * kHalvedRows;
      float across[kRows];
#pragma unroll
      for (int y = 0; y < kRows; ++y) {
        const int row = reflect(2 * top - kReach + y, from.height) * from.stride;
        across[y] =
            binomial([&](int i) { return from.data[row + reflect(2 * x + i, from.width)]; });
      }
#pragma unroll
      for (int y = 0; y < kHalvedRows; ++y) {
        const float value = binomial([&](int i) { return across[2 * y + kReach + i]; });
        if (top + y < to.height) to.at(x, top + y) = value;
      }
    }
    __syncthreads();
  }
}

}  // namespace

// The small planes take less time than a launch, so one block fills them all.
void fill_pyramid_cuda(const Context& context, std::span<const Plane<float>> pyramid) {
  constexpr int kManyThreads = 1024, kFewThreads = 128;
  Halving halving{};
  std::ranges::copy(pyramid, halving.planes);
  const int last = static_cast<int>(pyramid.size()) - 1;
  for (halving.first = 1; halving.first <= last; halving.first = halving.last + 1) {
    const Plane<float>& to = pyramid[halving.first];
    const int tasks = to.width * ceil_div(to.height, kHalvedRows);
    const bool small = tasks <= kManyThreads;
    halving.last = small ? last : halving.first;
    const LaunchShape shape = small ? LaunchShape{1, round_up(tasks, kWarpSize)}
                                    : LaunchShape{ceil_div(tasks, kFewThreads), kFewThreads};
    launch(context, halve, shape, halving);
  }
}

}  // namespace tiepoint::sift_detail
