#include <algorithm>
#include <array>

#include "warp/channel.h"

namespace tiepoint {
namespace {

// The pixels of a row that need more than rounding are few, except for `nearest`.
template <class T>
void finish_row(const ChannelWarp& job, const LocalMap& local, int dy, const float* values,
                int count, T* result) {
  const int step = job.channels;
  int missing = 0;
  std::array<T, kPatch> samples;
  for (int dx = 0; dx < kPatch; ++dx) {
    samples[dx] = to_sample<T>(values[dx]);
    missing += std::isnan(values[dx]) ? 1 : 0;
  }
  if (missing > 0 || job.source.invalid.count > 0) {
    for (int dx = 0; dx < count; ++dx) samples[dx] = job.finish<T>(values[dx], local, dx, dy);
  }
  if (step == 1 && count == kPatch) {
    std::ranges::copy(samples, result);
  } else {
    for (int dx = 0; dx < count; ++dx, result += step) *result = samples[dx];
  }
}

template <class T>
void warp_patch(const ChannelWarp& job, int left, int top) {
  const LocalMap local = LocalMap::at(job.map, left, top);
  alignas(64) std::array<float, std::size_t{kPatch} * kPatch> values;
  if (job.sampler.plane.data == nullptr) {
    values.fill(kNan);
  } else {
    sample_patch_cpu(job.sampler, local, values.data());
  }
  for (int dy = 0; dy < std::min(kPatch, job.height - top); ++dy) {
    finish_row(job, local, dy, &values[dy * kPatch], std::min(kPatch, job.width - left),
               &job.result_at<T>(left, top + dy));
  }
}

}  // namespace

void warp_channel_cpu(const Context& context, const ChannelWarp& job) {
  const auto warp = visit(job.source.type, []<class T>(T) { return &warp_patch<T>; });
  const int across = ceil_div(job.width, kPatch);
  const int patches = across * ceil_div(job.height, kPatch);
  context.parallel_for(patches, 16, [&](int begin, int end, int /*worker*/) {
    for (int i = begin; i < end; ++i) warp(job, i % across * kPatch, i / across * kPatch);
  });
}

}  // namespace tiepoint
