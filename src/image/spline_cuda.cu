#include "core/launch.cuh"
#include "image/spline.h"

namespace tiepoint {
namespace {

constexpr int kThreads = 128;
constexpr int kColumns = kThreads - 2 * kPrefilterRadius;
constexpr int kRows = 16;

template <int Count>
__device__ __forceinline__ void filter_run(const float (&samples)[Count + kPrefilterTaps - 1],
                                           float (&out)[Count]) {
  float total = 0;
#pragma unroll
  for (int i = 0; i < Count; ++i) total += out[i] = prefilter(samples + i);
  if (!isnan(total)) return;
#pragma unroll
  for (int i = 0; i < Count; ++i) out[i] = prefilter_over_gaps(samples + i);
}

// A thread filters one column of the tile downwards, and then runs of four pixels across.
__global__ void __launch_bounds__(kThreads)
    prefilter_tile(Plane<const float> grey, Plane<float> spline) {
  __shared__ __align__(16) float tile[kRows][kThreads];
  const int thread = static_cast<int>(threadIdx.x);
  const int left = static_cast<int>(blockIdx.x) * kColumns - kSplineBorder;
  const int top = static_cast<int>(blockIdx.y) * kRows - kSplineBorder;

  const float* column = grey.data + mirror(left + thread - kPrefilterRadius, grey.width);
  float samples[kRows + kPrefilterTaps - 1];
  const int first = top - kPrefilterRadius;
  const bool inside = first >= 0 && first + kRows + kPrefilterTaps - 1 <= grey.height;
#pragma unroll
  for (int i = 0; i < kRows + kPrefilterTaps - 1; ++i) {
    const int y = inside ? first + i : mirror(first + i, grey.height);
    samples[i] = __ldg(column + std::ptrdiff_t{y} * grey.stride);
  }
  float filtered[kRows];
  filter_run(samples, filtered);
#pragma unroll
  for (int i = 0; i < kRows; ++i) tile[i][thread] = filtered[i];
  __syncthreads();

  const int offset = 4 * (thread % kWarpSize);
  if (offset >= kColumns || left + offset >= grey.width + kSplineBorder) return;
  for (int i = thread / kWarpSize; i < kRows; i += kThreads / kWarpSize) {
    if (top + i >= grey.height + kSplineBorder) return;
    alignas(16) float across[4 + kPrefilterTaps - 1];
#pragma unroll
    for (int k = 0; k < 4 + kPrefilterTaps - 1; k += 4) {
      *reinterpret_cast<float4*>(across + k) = *reinterpret_cast<float4*>(&tile[i][offset + k]);
    }
    float out[4];
    filter_run(across, out);
    *reinterpret_cast<float4*>(&spline.at(left + offset, top + i)) = {out[0], out[1], out[2],
                                                                      out[3]};
  }
}

}  // namespace

void to_spline_cuda(const Context& context, const Plane<const float>& grey,
                    const Plane<float>& spline) {
  const dim3 blocks(ceil_div(grey.width + 2 * kSplineBorder, kColumns),
                    ceil_div(grey.height + 2 * kSplineBorder, kRows));
  launch(context, prefilter_tile, {blocks, kThreads}, grey, spline);
}

}  // namespace tiepoint
