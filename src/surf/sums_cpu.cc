// The integral image and the means on the CPU. The compiler vectorises the loops, for each target.
#include <algorithm>
#include <mutex>

#include "surf/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "surf/sums_cpu.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tiepoint::surf_detail::HWY_NAMESPACE {

// Adds a row of pixels to the sums of their columns.
HWY_FLATTEN void add_row(const float* HWY_RESTRICT pixels, int width, Wide* HWY_RESTRICT sums,
                         Survey& survey) {
  Survey own{};
  for (int x = 0; x < width; ++x) own.include(pixels[x]);
  survey.include(own);
  if (static_cast<float>(own.reach) / 16 * kLevels > 0x1p30F) {
    for (int x = 0; x < width; ++x) sums[x] += level_of(pixels[x]);
    return;
  }
  for (int x = 0; x < width; ++x) sums[x] += level_of<int>(pixels[x]);
}

// The cells of a row that do not touch the border.
template <int kStep>
HWY_INLINE void average_inner(const Average average, int y, int end, float* HWY_RESTRICT out) {
  for (int x = 1; x < end; ++x) out[x] = average.mean(kStep * x - 1, kStep * x + kStep - 1, y);
}

HWY_FLATTEN void average_row(const Average& average, int y) {
  float* out = average.to.row(y);
  const int end = average.from.width / average.step;
  if (average.step == 1) {
    average_inner<1>(average, y, end, out);
  } else {
    average_inner<2>(average, y, end, out);
  }
  out[0] = average.at(0, y);
  for (int x = end; x < average.to.width; ++x) out[x] = average.at(x, y);
}

}  // namespace tiepoint::surf_detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiepoint::surf_detail {
namespace {

HWY_EXPORT(add_row);
HWY_EXPORT(average_row);

constexpr int kBandHeight = 32;

Wide* sums_of_band(const Integrate& step, int band) {
  return step.column_sums + std::ptrdiff_t{band} * step.image.width;
}

// Gives each band the sums of the columns above it.
void sum_above_bands(const Context& context, const Integrate& step, int bands) {
  const int width = step.image.width;
  context.parallel_for(width, 64, [&](int begin, int end, int /*worker*/) {
    Survey unused{};
    for (int band = 1; band < bands; ++band) {
      Wide* sums = sums_of_band(step, band) + begin;
      std::copy_n(sums - width, end - begin, sums);
      for (int y = (band - 1) * kBandHeight; y < band * kBandHeight; ++y) {
        HWY_DYNAMIC_DISPATCH(add_row)(step.image.row(y) + begin, end - begin, sums, unused);
      }
    }
  });
}

Survey integrate_rows(const Integrate& step, int begin, int end, Wide* sums) {
  const Integral integral = step.integral;
  const int width = step.image.width;
  Survey survey{};
  for (int y = begin; y < end; ++y) {
    HWY_DYNAMIC_DISPATCH(add_row)(step.image.row(y), width, sums, survey);
    const std::ptrdiff_t first = integral.index_of(1, y + 1);
    Wide sum = 0;
    for (int x = 0; x < width; ++x) integral.store(first + x, sum += sums[x]);
  }
  return survey;
}

void integrate(const Context& context, const Integrate& step) {
  const int height = step.image.height;
  std::fill_n(step.column_sums, step.image.width, 0);
  if (context.device().threads == 1) {
    *step.integral.survey = integrate_rows(step, 0, height, step.column_sums);
    return;
  }
  const int bands = ceil_div(height, kBandHeight);
  sum_above_bands(context, step, bands);
  std::mutex turn;
  context.parallel_for(bands, 1, [&](int begin, int end, int /*worker*/) {
    const Survey survey = integrate_rows(
        step, begin * kBandHeight, std::min(end * kBandHeight, height), sums_of_band(step, begin));
    const std::scoped_lock lock(turn);
    step.integral.survey->include(survey);
  });
}

void average(const Context& context, const Average& step) {
  context.parallel_for(step.to.height, 32, [&](int begin, int end, int /*worker*/) {
    for (int y = begin; y < end; ++y) HWY_DYNAMIC_DISPATCH(average_row)(step, y);
  });
}

}  // namespace

const SumKernels kSumsCpu = {kBandHeight, integrate, average};

}  // namespace tiepoint::surf_detail
#endif
