#include "core/launch.cuh"
#include "image/pyramid.h"

namespace tiepoint {
namespace {

__global__ void halve_pixels(Plane<const float> fine, Plane<float> coarse) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (coarse.contains(x, y)) coarse.at(x, y) = binomial_at(fine, 2 * x, 2 * y);
}

}  // namespace

void halve_cuda(const Context& context, const Plane<const float>& fine,
                const Plane<float>& coarse) {
  const dim3 threads(32, 8);
  const dim3 blocks(ceil_div(coarse.width, 32), ceil_div(coarse.height, 8));
  launch(context, halve_pixels, {blocks, threads}, fine, coarse);
}

}  // namespace tiepoint
