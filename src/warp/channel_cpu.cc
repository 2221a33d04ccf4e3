#include <algorithm>
#include <array>

#include "warp/channel.h"

namespace tiepoint {
namespace {

constexpr int kPixels = kPatch * kPatch;

template <class T>
void copy_nearest(const ChannelWarp& job, const LocalMap& local, std::array<T, kPixels>& samples) {
  for (int dy = 0; dy < kPatch; ++dy) {
    std::array<float, kPatch> x;
    std::array<float, kPatch> y;
    for (int dx = 0; dx < kPatch; ++dx) {
      local.place(static_cast<float>(dx), static_cast<float>(dy), x[dx], y[dx]);
    }
    for (int dx = 0; dx < kPatch; ++dx) {
      samples[dy * kPatch + dx] = job.nearest_or_fill<T>(local, x[dx], y[dx]);
    }
  }
}

// The compiler vectorises the first loop. Few pixels need more than that.
template <class T>
void interpolate(const ChannelWarp& job, const LocalMap& local, std::array<T, kPixels>& samples) {
  alignas(64) std::array<float, kPixels> values;
  sample_patch_cpu(job.sampler, local, values.data());
  int missing = 0;
  for (int i = 0; i < kPixels; ++i) {
    samples[i] = to_sample<T>(values[i]);
    missing += std::isnan(values[i]) ? 1 : 0;
  }
  if (missing == 0 && job.source.invalid.count == 0) return;
  for (int i = 0; i < kPixels; ++i) {
    samples[i] = job.finish<T>(values[i], local, i % kPatch, i / kPatch);
  }
}

// Takes a copy of the job, which the stores cannot be thought to change.
template <class T>
void warp_patch(const ChannelWarp job, int left, int top) {
  const LocalMap local = LocalMap::at(job.map, left, top);
  std::array<T, kPixels> samples;
  if (job.sampler.plane.data == nullptr) {
    copy_nearest(job, local, samples);
  } else {
    interpolate(job, local, samples);
  }
  const int columns = std::min(kPatch, job.width - left);
  for (int dy = 0; dy < std::min(kPatch, job.height - top); ++dy) {
    const T* row = &samples[dy * kPatch];
    if (job.channels == 1 && columns == kPatch) {
      std::copy_n(row, kPatch, &job.result_at<T>(left, top + dy));
    } else {
      for (int dx = 0; dx < columns; ++dx) job.result_at<T>(left + dx, top + dy) = row[dx];
    }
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
