#include "core/launch.cuh"
#include "image/convert.h"
#include "image/sample.h"

namespace tiepoint {
namespace {

constexpr int kColumns = 128;
constexpr int kRows = 8;

template <class T>
__global__ void convert(const __grid_constant__ ImageView image, Plane<float> grey) {
  const int x = static_cast<int>(blockIdx.x * kColumns + threadIdx.x);
  const int top = static_cast<int>(blockIdx.y * kRows);
  if (x >= grey.width) return;
  float values[kRows];
#pragma unroll
  for (int i = 0; i < kRows; ++i) values[i] = grey_at<T>(image, x, min(top + i, grey.height - 1));
#pragma unroll
  for (int i = 0; i < kRows; ++i) {
    if (top + i < grey.height) grey.at(x, top + i) = values[i];
  }
}

}  // namespace

void to_grey_cuda(const Context& context, const ImageView& image, const Plane<float>& grey) {
  const dim3 blocks(ceil_div(grey.width, kColumns), ceil_div(grey.height, kRows));
  visit(image.type,
        [&]<class T>(T) { launch(context, convert<T>, {blocks, kColumns}, image, grey); });
}

}  // namespace tiepoint
