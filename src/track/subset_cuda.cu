// A warp as the `Lanes` of track/texture.h. Its threads take a subset's pixels in reading order, so
// that none is idle at any size.
#include "core/launch.cuh"
#include "track/icgn.h"
#include "track/kernels.h"
#include "track/subset.h"

namespace tiepoint::tracking {
namespace {

constexpr int kWarps = 4;

class WarpLanes {
 public:
  using Floats = float;

  struct Gradient {
    float x, y;
    bool usable;

    __device__ float keep(float value) const { return usable ? value : 0; }
  };

  struct Pixels {
    float x, y;
    int offset;

    __device__ float load(const float* centre) const { return __ldg(centre + offset); }

    __device__ Gradient gradient(const std::uint32_t* centre) const {
      const std::uint32_t word = __ldg(centre + offset);
      return {__uint_as_float(word & 0xffff0000U), __uint_as_float(word << 16), word != 0};
    }

    __device__ static float interpolate(const float* origin, int stride, float at_x, float at_y) {
      __builtin_assume(__isGlobal(origin));
      return spline_at(origin, stride, at_x, at_y);
    }
  };

  __device__ explicit WarpLanes(int stride) : stride_(stride) {}

  template <class Visit>
  __device__ __forceinline__ void for_pixels(int side, const Visit& visit) const {
    const int lane = static_cast<int>(threadIdx.x);
    const int half = side / 2;
    const int x = lane % side - half;
    const int y = lane / side - half;
    Pixels pixels{static_cast<float>(x), static_cast<float>(y), y * stride_ + x};
    const int across = kWarpSize % side;
    const int down = kWarpSize / side;
    const Pixels step{static_cast<float>(across), static_cast<float>(down),
                      down * stride_ + across};
    const auto last = static_cast<float>(half);
    while (pixels.y <= last) {
      visit(pixels);
      pixels = {pixels.x + step.x, pixels.y + step.y, pixels.offset + step.offset};
      if (pixels.x > last) {
        pixels = {pixels.x - static_cast<float>(side), pixels.y + 1,
                  pixels.offset + stride_ - side};
      }
    }
  }

  __device__ static float sum(float value) { return warp_sum(value); }

  // Every thread has read what the first is about to overwrite.
  __device__ static bool is_first() {
    __syncwarp();
    return threadIdx.x == 0;
  }

 private:
  int stride_;
};

__global__ void gradient_pixels(ReferencePlanes planes) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (!planes.grey.contains(x, y)) return;
  float around[5][5];
#pragma unroll
  for (int i = 0; i < 25; ++i) around[i / 5][i % 5] = planes.grey.at(x + i % 5 - 2, y + i / 5 - 2);
  const Gradients<float> g = gradients(around);
  const std::uint32_t usable = isnan(g.smooth_x + g.smooth_y) ? 0 : ~0U;
  const auto pack = [usable](float gx, float gy) {
    return pack_gradient(__float_as_uint(gx), __float_as_uint(gy), usable);
  };
  planes.sharp.at(x, y) = pack(g.sharp_x, g.sharp_y);
  planes.smooth.at(x, y) = pack(g.smooth_x, g.smooth_y);
}

void gradient_planes(const Context& context, const ReferencePlanes& planes) {
  const dim3 blocks(ceil_div(planes.grey.width, 32), ceil_div(planes.grey.height, 8));
  launch(context, gradient_pixels, {blocks, {32, 8}}, planes);
}

template <int Terms>
__global__ void __launch_bounds__(kWarps* kWarpSize)
    prepare_points(const __grid_constant__ SubsetBatch batch) {
  const int index = static_cast<int>(blockIdx.x * kWarps + threadIdx.y);
  if (index >= batch.field.count) return;
  prepare_subset(WarpLanes(batch.references[0].grey.stride), batch.field, batch.references,
                 static_cast<SubsetModel<Terms>*>(batch.models), index);
}

template <int Terms>
__global__ void __launch_bounds__(kWarps* kWarpSize, Terms == 6 ? 4 : 6)
    refine_points(const __grid_constant__ SubsetBatch batch) {
  const int index = static_cast<int>(blockIdx.x * kWarps + threadIdx.y);
  if (index >= batch.field.count) return;
  refine_subset(WarpLanes(batch.references[0].grey.stride), batch.field, batch.references,
                static_cast<const SubsetModel<Terms>*>(batch.models), batch.spline, index);
}

template <void (*Kernel)(SubsetBatch)>
void for_points(const Context& context, const SubsetBatch& batch) {
  launch(context, Kernel, {ceil_div(batch.field.count, kWarps), {kWarpSize, kWarps}}, batch);
}

template <int Terms>
Kernels kernels() {
  return {gradient_planes, for_points<prepare_points<Terms>>, for_points<refine_points<Terms>>,
          sizeof(SubsetModel<Terms>)};
}

}  // namespace

Kernels cuda_kernels(int terms) {
  return terms == 1 ? kernels<1>() : terms == 3 ? kernels<3>() : kernels<6>();
}

}  // namespace tiepoint::tracking
