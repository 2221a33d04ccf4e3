#include "core/team.cuh"
#include "features/intensity.h"

namespace tiepoint {
namespace {

constexpr int kColumns = 128;
constexpr int kRows = 8;

__global__ void scale_pixels(const __grid_constant__ ScalePixel step, Plane<float> scaled) {
  const int x = static_cast<int>(blockIdx.x * kColumns + threadIdx.x);
  const int top = static_cast<int>(blockIdx.y * kRows);
  if (x >= scaled.width) return;
  const UnitScale scale(*step.range);
  float values[kRows];
#pragma unroll
  for (int i = 0; i < kRows; ++i) values[i] = scale(step.image.at(x, top + i));
  unsigned unusual = 0;
#pragma unroll
  for (int i = 0; i < kRows; ++i) {
    if (top + i >= scaled.height) break;
    scaled.at(x, top + i) = values[i];
    if (!ScalePixel::is_ordinary(values[i])) unusual |= 1U << i;
  }
  for (; unusual != 0; unusual &= unusual - 1) {
    const int y = top + __ffs(static_cast<int>(unusual)) - 1;
    scaled.at(x, y) = step.mended(x, y, scaled.at(x, y));
  }
}

}  // namespace

void scale_pixels_cuda(const Context& context, const ScalePixel& step, const Plane<float>& scaled) {
  const dim3 blocks(ceil_div(scaled.width, kColumns), ceil_div(scaled.height, kRows));
  launch(context, scale_pixels, {blocks, kColumns}, step, scaled);
}

TIEPOINT_GPU_STEP(SampleSpan);
TIEPOINT_GPU_TEAM_STEP(ChooseRange);

}  // namespace tiepoint
