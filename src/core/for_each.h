// Per-item logic that is written once and runs on either device.
#pragma once

#include <concepts>
#include <type_traits>

#include "core/context.h"

namespace tiepoint {

// A plain struct of pointers and numbers with a `TIEPOINT_HD void operator()(int index) const`.
template <class T>
concept ItemStep = std::is_trivially_copyable_v<T> && std::invocable<const T, int>;

// Defined by TIEPOINT_GPU_STEP in core/launch.cuh.
template <class Step>
void for_each_on_gpu(const Context& context, int count, const Step& step);

// Enqueues step(index) for every index in [0, count), in no particular order. `grain` is the number
// of items that repays waking a CPU thread.
template <ItemStep Step>
void for_each(const Context& context, int count, const Step& step, int grain = 1024) {
  if constexpr (kWithCuda) {
    if (context.is_cuda()) {
      for_each_on_gpu(context, count, step);
      return;
    }
  }
  context.parallel_for(count, grain, [&step](int begin, int end, int /*worker*/) {
    for (int index = begin; index < end; ++index) step(index);
  });
}

}  // namespace tiepoint
