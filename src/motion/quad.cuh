// Four samples of a row in a GPU thread's registers.
#pragma once

#include <cstdint>

#include "motion/samples.h"

namespace tiepoint::block_motion {

template <class Sample>
struct Quad;

template <>
struct Quad<std::uint8_t> {
  std::uint32_t bytes;

  // From an address that is a multiple of the quad's size.
  static __device__ Quad load(const std::uint8_t* samples) {
    return {*reinterpret_cast<const std::uint32_t*>(samples)};
  }
  // The first `count` samples are all ones, and the rest zero.
  static __device__ Quad ones(int count) { return {__funnelshift_lc(~0U, 0, 8 * max(count, 0))}; }
  // The four samples from number `offset`, below 4, of these and the next.
  [[nodiscard]] __device__ Quad shifted(Quad next, int offset) const {
    return {__funnelshift_r(bytes, next.bytes, 8 * offset)};
  }
  __device__ Quad operator&(Quad other) const { return {bytes & other.bytes}; }
  __device__ int operator[](int i) const { return static_cast<int>(bytes >> 8 * i & 0xff); }
  [[nodiscard]] __device__ Quad mean(Quad other) const { return {__vavgu4(bytes, other.bytes)}; }

  // `sum` plus the SAD with `other`.
  [[nodiscard]] __device__ std::uint32_t add_sad(Quad other, std::uint32_t sum) const {
    asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;" : "+r"(sum) : "r"(bytes), "r"(other.bytes));
    return sum;
  }
};

template <>
struct alignas(8) Quad<std::uint16_t> {
  std::uint64_t words;

  static __device__ Quad load(const std::uint16_t* samples) {
    return {*reinterpret_cast<const std::uint64_t*>(samples)};
  }
  static __device__ Quad ones(int count) {
    return {count >= 4 ? ~0ULL : (1ULL << 16 * max(count, 0)) - 1};
  }
  [[nodiscard]] __device__ Quad shifted(Quad next, int offset) const {
    return {offset == 0 ? words : words >> 16 * offset | next.words << (64 - 16 * offset)};
  }
  __device__ Quad operator&(Quad other) const { return {words & other.words}; }
  __device__ int operator[](int i) const { return static_cast<int>(words >> 16 * i & 0xffff); }
  [[nodiscard]] __device__ Quad mean(Quad other) const {
    return {(words | other.words) - (((words ^ other.words) & 0xfffe'fffe'fffe'fffe) >> 1)};
  }

  [[nodiscard]] __device__ std::uint32_t add_sad(Quad other, std::uint32_t sum) const {
#pragma unroll
    for (int i = 0; i < 4; ++i) sum = __usad((*this)[i], other[i], sum);
    return sum;
  }
};

// From any address. Reads up to four samples to either side.
template <class Sample>
__device__ Quad<Sample> load_unaligned(const Sample* samples) {
  const auto offset =
      static_cast<int>(reinterpret_cast<std::uintptr_t>(samples) / sizeof(Sample) % 4);
  return Quad<Sample>::load(samples - offset)
      .shifted(Quad<Sample>::load(samples - offset + 4), offset);
}

}  // namespace tiepoint::block_motion
