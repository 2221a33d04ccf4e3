// Putting keypoints that were found in any order into one that repeats: the strongest first.
#pragma once

#include <bit>
#include <cstdint>

#include "core/context.h"
#include "features/list.h"
#include "tiepoint/features.h"

namespace tiepoint {

// Sorts by falling response, then by y, x and angle. The bits of floats that are not negative are
// in the order of their values.
using RankKey = __uint128_t;

TIEPOINT_HD RankKey rank_key(const Keypoint& keypoint) {
  const auto bits = [](float value) { return RankKey{std::bit_cast<std::uint32_t>(value)}; };
  return ~bits(keypoint.response) << 96 | bits(keypoint.y) << 64 | bits(keypoint.x) << 32 |
         bits(keypoint.angle);
}

// Both devices sort runs of the list, and then count for each key those before it in other runs.
// Every array has the list's capacity.
struct Ranking {
  List<Keypoint> found;
  int* ranks;        // The result: the place of each keypoint, from 0.
  RankKey* keys;     // Scratch: the keys, sorted within each run,
  int* key_sources;  // which keypoint each came from,
  RankKey* spare;    // and room for a copy of both.
};

void rank_keypoints_cpu(const Context& context, const Ranking& ranking);
void rank_keypoints_cuda(const Context& context, const Ranking& ranking);

// Moves each keypoint to its rank, if that is within the limit.
struct KeepStrongest {
  List<Keypoint> found;
  const int* ranks;
  int limit;
  Keypoint* kept;
  int* kept_count;
  int* offered_for_host;

  TIEPOINT_HD void operator()(int index) const {
    if (index == 0) {
      *kept_count = std::min(found.size(), limit);
      *offered_for_host = *found.offered;
    }
    if (index < found.size() && ranks[index] < limit) kept[ranks[index]] = found.items[index];
  }
};

}  // namespace tiepoint
