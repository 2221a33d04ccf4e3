// The GPU's loops over pixels and blocks.
#include "core/launch.cuh"
#include "motion/compensate.h"
#include "motion/kernels.h"
#include "motion/value_range.h"

namespace tiepoint::block_motion {
namespace {

constexpr int kThreads = 128;
constexpr int kRows = 4;

template <class Rule>
__global__ void apply(const __grid_constant__ Rule rule, Block area) {
  const int x = static_cast<int>(blockIdx.x * kThreads + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y * kRows + threadIdx.y);
  if (x < area.width && y < area.height) rule(area.left + x, area.top + y);
}

// A thread sums four columns of a patch, and then adds those of its neighbours in the patch.
template <class Sample>
__global__ void measure(Plane<const Sample> picture, TextureMap map) {
  const int side = 1 << map.side_bits;
  const int left = static_cast<int>(blockIdx.x * kThreads + threadIdx.x) * kCell;
  const int row = static_cast<int>(blockIdx.y);
  Texture<Sample> texture;
#pragma unroll 4
  for (int y = row * side; y < min((row + 1) * side, picture.height); ++y) {
#pragma unroll
    for (int x = left; x < left + kCell; ++x) {
      if (x < picture.width) texture.add(&picture.at(x, y), picture.stride);
    }
  }
#pragma unroll
  for (int i = 0; i < kMoments; ++i) {
    auto sum = texture.moments[i];
    for (int apart = 1; apart * kCell < side; apart *= 2) {
      sum += __shfl_xor_sync(kWholeWarp, sum, apart);
    }
    const int column = left >> map.side_bits;
    if (left == column * side && column < map.columns) map.row<Sample>(i, row)[column] = sum;
  }
}

// The grid's rows are the shapes.
template <class Sample>
__global__ void judge(const __grid_constant__ Judgement job) {
  const int shape = static_cast<int>(blockIdx.y);
  const Field& field = job.fields[shape];
  const int index = static_cast<int>(blockIdx.x * 2 * kThreads + threadIdx.x);
  if (index >= field.grid.size()) return;
  const int column = index % field.grid.columns;
  const int row = index / field.grid.columns;
  judge_block(job, field, results_of(job, shape), column, row,
              job.texture.of_block<Sample>(field.grid.shape, column, row));
}

}  // namespace

void apply_rule_cuda(const Context& context, const PixelRule& rule, const Block& area) {
  const dim3 blocks(ceil_div(area.width, kThreads), ceil_div(area.height, kRows));
  std::visit(
      [&]<class Rule>(const Rule& chosen) {
        launch(context, apply<Rule>, {blocks, dim3(kThreads, kRows)}, chosen, area);
      },
      rule);
}

void measure_texture_cuda(const Context& context, const Samples& picture, const TextureMap& map) {
  const dim3 blocks(ceil_div(map.columns << map.side_bits, kThreads * kCell), map.rows);
  visit_depth(picture.deep, [&]<class Sample>(Sample) {
    launch(context, measure<Sample>, {blocks, kThreads}, picture.as<const Sample>(), map);
  });
}

void judge_cuda(const Context& context, const Judgement& job) {
  int most = 0;
  for (const Field& field : job.fields) most = std::max(most, field.grid.size());
  launch(context, job.deep ? judge<std::uint16_t> : judge<std::uint8_t>,
         {dim3(ceil_div(most, 2 * kThreads), kShapes), 2 * kThreads}, job);
}

}  // namespace tiepoint::block_motion

namespace tiepoint {

TIEPOINT_GPU_STEP(block_motion::MarkInvalid);
TIEPOINT_GPU_STEP(block_motion::MarkRepeats);
TIEPOINT_GPU_STEP(block_motion::MeasurePatches);
TIEPOINT_GPU_STEP(block_motion::GatherCutEvidence<std::uint8_t>);
TIEPOINT_GPU_STEP(block_motion::GatherCutEvidence<std::uint16_t>);
TIEPOINT_GPU_STEP(block_motion::Compensate<std::uint8_t>);
TIEPOINT_GPU_STEP(block_motion::Compensate<std::uint16_t>);

}  // namespace tiepoint
