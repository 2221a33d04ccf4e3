#include <algorithm>

#include "fit/ransac.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fit/ransac_cpu.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tiepoint::HWY_NAMESPACE {

// The compiler vectorises the step's sum over the pairs, for each target.
HWY_FLATTEN void score_hypotheses(const ScoreHypothesis& step, int begin, int end) {
  for (int index = begin; index < end; ++index) step(Solo{}, index);
}

}  // namespace tiepoint::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiepoint {

HWY_EXPORT(score_hypotheses);

void score_hypotheses_cpu(const Context& context, int count, const ScoreHypothesis& step) {
  constexpr int kPairsPerTask = 1 << 15;
  const int needed = std::min(count, step.problem.state->enough - step.first);
  const int grain = 1 + kPairsPerTask / (1 + *step.problem.count);
  context.parallel_for(needed, grain, [&](int begin, int end, int /*worker*/) {
    HWY_DYNAMIC_DISPATCH(score_hypotheses)(step, begin, end);
  });
}

}  // namespace tiepoint
#endif
