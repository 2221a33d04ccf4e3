// What happens to each descriptor before and after the search for its neighbours.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "features/root_sift.h"
#include "fit/minimal.h"
#include "match/nearest.h"

namespace tiepoint {

// Features in a context's memory, with their number there too.
struct FeatureList {
  const Keypoint* keypoints = nullptr;
  // Rows without gaps, aligned to 16 bytes.
  const void* descriptors = nullptr;
  SampleType type = SampleType::uint8;  // Or float32.
  int length = kByteLength;
  // Whether these are plain SIFT descriptors that are to be compared as RootSIFT.
  bool take_root = false;
  const int* count = nullptr;
  int capacity = 0;
};

// Four bytes of a descriptor.
using Four = std::uint32_t;

TIEPOINT_HD int dot(Four a, Four b) {
#ifdef __CUDA_ARCH__
  return static_cast<int>(__dp4a(a, b, 0U));
#else
  Four sum = 0;
  for (unsigned shift = 0; shift < 32; shift += 8) sum += (a >> shift & 255U) * (b >> shift & 255U);
  return static_cast<int>(sum);
#endif
}

TIEPOINT_HD Four roots(Four plain, int sum) {
  Four result = 0;
  for (unsigned shift = 0; shift < 32; shift += 8) {
    result |= Four{root_sift_byte(static_cast<int>(plain >> shift & 255U), sum)} << shift;
  }
  return result;
}

// One set of features with the scratch memory for matching it.
struct MatchSide {
  FeatureList features;
  PaddedRows rows;
  TwoNearest* nearest = nullptr;

  TIEPOINT_HD void prepare_bytes(int index, bool real) const {
    struct alignas(16) Row {
      Four words[kByteLength / 4];
    };
    Row row{};
    if (real && features.length == kByteLength) {
      row = static_cast<const Row*>(features.descriptors)[index];
    } else if (real) {
      // By way of the result, so that `row` is only ever indexed by constants.
      const auto* from = static_cast<const std::uint8_t*>(features.descriptors) +
                         std::ptrdiff_t{index} * features.length;
      auto* to = static_cast<std::uint8_t*>(rows.values) + std::ptrdiff_t{index} * kByteLength;
      for (int i = 0; i < kByteLength; ++i) to[i] = i < features.length ? from[i] : 0;
      row = static_cast<const Row*>(rows.values)[index];
    }
    if (features.take_root) {
      int sum = 0;
      TIEPOINT_UNROLL
      for (const Four word : row.words) sum += dot(word, 0x01010101U);
      TIEPOINT_UNROLL
      for (Four& word : row.words) word = roots(word, sum);
    }
    int norm = 0;
    TIEPOINT_UNROLL
    for (const Four word : row.words) norm += dot(word, word);
    static_cast<Row*>(rows.values)[index] = row;
    rows.norms[index] = real ? norm : kPaddingNorm;
  }

  TIEPOINT_HD void prepare_floats(std::ptrdiff_t index, bool real) const {
    float* row = static_cast<float*>(rows.values) + index * rows.length;
    const auto value = [&](std::ptrdiff_t at) -> float {
      if (features.type == SampleType::float32)
        return static_cast<const float*>(features.descriptors)[at];
      return static_cast<const std::uint8_t*>(features.descriptors)[at];
    };
    for (int i = 0; i < rows.length; ++i) {
      row[i] = !real ? kNan : i < features.length ? value(index * features.length + i) : 0;
    }
  }

  TIEPOINT_HD void prepare(int index) const {
    if (index >= round_up(*features.count, kRowMultiple)) return;
    nearest[index] = {};
    if (rows.norms == nullptr) {
      prepare_floats(index, index < *features.count);
    } else {
      prepare_bytes(index, index < *features.count);
    }
  }
};

// For the padded rows of both sides, one after the other.
struct PrepareDescriptors {
  MatchSide sides[2];

  TIEPOINT_HD void operator()(int index) const {
    const bool second = index >= sides[0].rows.capacity;
    sides[second ? 1 : 0].prepare(second ? index - sides[0].rows.capacity : index);
  }
};

struct PublishNeighbours {
  const TwoNearest* nearest;
  Neighbours* neighbours;

  TIEPOINT_HD void operator()(int index) const {
    const auto [first, second] = nearest[index];
    neighbours[index] = {
        {index_of(first), index_of(second)},
        {std::sqrt(squared_distance_of(first)), std::sqrt(squared_distance_of(second))}};
  }
};

// Which features of the first set have a match: a bit for each, and a count for each group of them,
// from which a match finds its place in the list. All start as zeros.
struct MatchTally {
  static constexpr int kGroupWords = 32;
  static constexpr int kGroup = 32 * kGroupWords;
  int* total;
  int* groups;
  int* bits;

  TIEPOINT_HD void add(int index) const {
    atomic_add(bits + index / 32, static_cast<int>(1U << (index % 32)));
    atomic_add(groups + index / kGroup, 1);
    atomic_add(total, 1);
  }

  [[nodiscard]] TIEPOINT_HD unsigned word(int i) const { return static_cast<unsigned>(bits[i]); }
  [[nodiscard]] TIEPOINT_HD bool has(int index) const {
    return (word(index / 32) >> (index % 32) & 1U) != 0;
  }

  [[nodiscard]] TIEPOINT_HD int before(int index) const {
    int count = count_ones(word(index / 32) & ((1U << (index % 32)) - 1));
    for (int i = index / kGroup * kGroupWords; i < index / 32; ++i) count += count_ones(word(i));
    for (int group = 0; group < index / kGroup; ++group) count += groups[group];
    return count;
  }

  TIEPOINT_HD static int count_ones(unsigned word) {
#ifdef __CUDA_ARCH__
    return __popc(word);
#else
    return std::popcount(word);
#endif
  }
};

struct MatchSides {
  MatchSide first;
  MatchSide second;

  [[nodiscard]] TIEPOINT_HD PointPair pair(int index, int other) const {
    const Keypoint& from = first.features.keypoints[index];
    const Keypoint& to = second.features.keypoints[other];
    return {{from.x, from.y}, {to.x, to.y}};
  }
};

struct SelectMatches {
  MatchSides sides;
  double ratio;
  double max_shift;
  bool cross_check;
  MatchTally tally;

  TIEPOINT_HD void operator()(int index) const {
    if (index >= *sides.first.features.count) return;
    const auto [best, runner_up] = sides.first.nearest[index];
    const int other = index_of(best);
    if (other < 0) return;
    const bool distinct =
        squared_distance_of(best) < square(ratio) * squared_distance_of(runner_up);
    if (ratio < 1 && !distinct) return;
    if (cross_check && index_of(sides.second.nearest[other].first) != index) return;
    const auto [from, to] = sides.pair(index, other);
    if (squared_distance(from, to) <= square(max_shift)) tally.add(index);
  }
};

struct ListMatches {
  MatchSides sides;
  MatchTally tally;
  Match* matches;
  PointPair* pairs;

  TIEPOINT_HD void operator()(int index) const {
    if (!tally.has(index)) return;
    const Neighbour best = sides.first.nearest[index].first;
    const int place = tally.before(index);
    matches[place] = {index, index_of(best), std::sqrt(squared_distance_of(best))};
    pairs[place] = sides.pair(index, index_of(best));
  }
};

}  // namespace tiepoint
