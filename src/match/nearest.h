// The seam of matching: the exact two nearest neighbours of every descriptor.
#pragma once

#include <bit>
#include <cstdint>

#include "core/context.h"
#include "tiepoint/match.h"

namespace tiepoint {

// The bits of a squared distance, as a float, above an index. So the smaller of two is the nearer,
// and of two equally near ones the earlier.
using Neighbour = std::uint64_t;
inline constexpr Neighbour kNoNeighbour = UINT64_MAX;

TIEPOINT_HD Neighbour make_neighbour(float squared_distance, int index) {
  return Neighbour{std::bit_cast<std::uint32_t>(squared_distance)} << 32U |
         static_cast<std::uint32_t>(index);
}

// -1 and NaN for kNoNeighbour.
TIEPOINT_HD int index_of(Neighbour neighbour) { return static_cast<int>(neighbour & UINT32_MAX); }
TIEPOINT_HD float squared_distance_of(Neighbour neighbour) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(neighbour >> 32U));
}

struct TwoNearest {
  Neighbour first = kNoNeighbour;
  Neighbour second = kNoNeighbour;
};

// Descriptors are padded with zeros: bytes to this length, and floats to a multiple of four.
inline constexpr int kByteLength = 128;
// Their number is padded to a multiple of this, with rows that are farther than any real one.
inline constexpr int kRowMultiple = 64;
// The squared norm of a padding row of bytes. No real |b|^2 - 2 a.b reaches it.
inline constexpr int kPaddingNorm = (1 << 23) - 1;

// Descriptors in the form that the kernels take. They may read kRowMultiple rows past the capacity.
struct PaddedRows {
  void* values = nullptr;
  int* norms = nullptr;  // The sum of squares of each row of bytes; null for floats.
  int length = 0;
  const int* count = nullptr;
  int capacity = 0;
};

struct NearestSearch {
  PaddedRows queries;
  PaddedRows candidates;
  // For each query. They start as kNoNeighbour.
  TwoNearest* nearest = nullptr;
};

// Bytes give exact distances, from |a - b|^2 = |a|^2 + |b|^2 - 2 a.b in integers. Floats would
// cancel in that form, so their differences are squared.
void find_nearest_cpu(const Context& context, const NearestSearch& search);
void find_nearest_cuda(const Context& context, const NearestSearch& search);

}  // namespace tiepoint
