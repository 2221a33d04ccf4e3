// Vector helpers for CPU kernels. Highway includes this once for each target.
#if defined(TIEPOINT_CORE_SIMD_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TIEPOINT_CORE_SIMD_INL_H_
#undef TIEPOINT_CORE_SIMD_INL_H_
#else
#define TIEPOINT_CORE_SIMD_INL_H_
#endif

#include <hwy/highway.h>

#include <cstring>

#include "core/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace tiepoint::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
inline constexpr int kLanes = HWY_LANES(T);

template <class T, int N>
struct VectorOf {
  using Type [[gnu::vector_size(N * sizeof(T))]] = T;
};

// The compiler's own vector, which mixes with scalars in the formulas of core/lanes.h.
template <int N>
using FloatsOf = typename VectorOf<float, N>::Type;
using Floats = FloatsOf<kLanes<float>>;

template <class V = Floats>
HWY_INLINE V load_floats(const float* from) {
  V value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class V>
HWY_INLINE void store_floats(V value, float* to) {
  std::memcpy(to, &value, sizeof value);
}

template <class V>
HWY_INLINE auto as_highway(V value) {
  return hn::Vec<hn::FixedTag<float, sizeof(V) / sizeof(float)>>{value};
}

template <class V>
HWY_INLINE bool any_nan(V value) {
  const auto vector = as_highway(value);
  return !hn::AllFalse(hn::DFromV<decltype(vector)>(), hn::IsNaN(vector));
}

template <class D>
HWY_INLINE hn::TFromD<D> sum_of_lanes(D d, hn::Vec<D> vector) {
  return hn::GetLane(hn::SumOfLanes(d, vector));
}

// Transposes a square of vectors: each round of taking even and odd lanes moves one bit of the
// column index into the row index.
template <class D, std::size_t N>
HWY_INLINE void transpose_square(D d, hn::Vec<D> (&rows)[N]) {
  TIEPOINT_UNROLL
  for (std::size_t round = 1; round < N; round *= 2) {
    hn::Vec<D> next[N];
    TIEPOINT_UNROLL
    for (std::size_t i = 0; i < N / 2; ++i) {
      next[i] = hn::ConcatEven(d, rows[2 * i + 1], rows[2 * i]);
      next[i + N / 2] = hn::ConcatOdd(d, rows[2 * i + 1], rows[2 * i]);
    }
    TIEPOINT_UNROLL
    for (std::size_t i = 0; i < N; ++i) rows[i] = next[i];
  }
}

}  // namespace tiepoint::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
