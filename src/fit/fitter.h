// Robust fitting of pairs that are in a context's memory.
#pragma once

#include <cstdint>

#include "core/buffer.h"
#include "fit/ransac.h"
#include "tiepoint/fit.h"

namespace tiepoint {

// Pairs in a context's memory, with their number there too.
struct PairList {
  const PointPair* pairs = nullptr;
  const int* count = nullptr;
  int capacity = 0;
};

class Fitter {
 public:
  explicit Fitter(const Context& context) : context_(&context), state_(context, 1) {}

  // Enqueues a fit. The device in the options is not used. Allocates only for a larger capacity
  // than before.
  void fit(const PairList& list, const FitOptions& options, const Chance& chance = {});

  // The results, in the context's memory.
  [[nodiscard]] const FitSummary* summary() const { return &state_.data()->best; }
  [[nodiscard]] const std::uint8_t* inlier() const { return inlier_.data(); }

  // The results on the host, with the flags of the first `count` pairs. Waits for them.
  [[nodiscard]] Fit download(int count = 0) const;

 private:
  const Context* context_;
  Buffer<RansacState> state_;
  Buffer<std::uint8_t> inlier_;
};

// The public `fit`, with the caller's own view of chance.
Fit fit(std::span<const PointPair> pairs, const FitOptions& options, const Chance& chance);

}  // namespace tiepoint
