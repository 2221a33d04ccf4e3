#include "match/matcher.h"

#include "core/for_each.h"

namespace tiepoint {

MatchSide Matcher::reserve(const FeatureList& features, bool floats, Scratch& scratch) const {
  const int capacity = round_up(features.capacity, kRowMultiple);
  const int length = floats ? round_up(features.length, 4) : kByteLength;
  const std::size_t rows = capacity + kRowMultiple;
  scratch.values.reserve(*context_, rows * length * (floats ? sizeof(float) : 1));
  scratch.norms.reserve(*context_, rows);
  scratch.nearest.reserve(*context_, capacity);
  return {features,
          {scratch.values.data(), floats ? nullptr : scratch.norms.data(), length, features.count,
           capacity},
          scratch.nearest.data()};
}

MatchSides Matcher::prepare(const FeatureList& first, const FeatureList& second) {
  const bool floats = first.type != SampleType::uint8 || second.type != SampleType::uint8 ||
                      first.length > kByteLength;
  const MatchSides sides{reserve(first, floats, scratch_[0]), reserve(second, floats, scratch_[1])};
  for_each(*context_, sides.first.rows.capacity + sides.second.rows.capacity,
           PrepareDescriptors{{sides.first, sides.second}});
  return sides;
}

void Matcher::search(const MatchSide& queries, const MatchSide& candidates) const {
  const NearestSearch search{queries.rows, candidates.rows, queries.nearest};
  TIEPOINT_KERNELS(*context_, find_nearest_cpu, find_nearest_cuda)(*context_, search);
}

const TwoNearest* Matcher::find_nearest(const FeatureList& queries, const FeatureList& candidates) {
  const MatchSides sides = prepare(queries, candidates);
  search(sides.first, sides.second);
  return sides.first.nearest;
}

PairList Matcher::match(const FeatureList& first, const FeatureList& second,
                        const MatchOptions& options) {
  const Context& context = *context_;
  const MatchSides sides = prepare(first, second);
  search(sides.first, sides.second);
  if (options.cross_check) search(sides.second, sides.first);

  const int groups = ceil_div(first.capacity, MatchTally::kGroup);
  const int words = 1 + groups * (1 + MatchTally::kGroupWords);
  tally_.reserve(context, words);
  matches_.reserve(context, first.capacity);
  pairs_.reserve(context, first.capacity);
  context.fill(tally_.data(), 0, words * sizeof(int));
  const MatchTally tally{tally_.data(), tally_.data() + 1, tally_.data() + 1 + groups};
  for_each(context, first.capacity,
           SelectMatches{sides, options.ratio, options.max_shift.value_or(kInfinity),
                         options.cross_check, tally});
  for_each(context, first.capacity, ListMatches{sides, tally, matches_.data(), pairs_.data()});
  return {pairs_.data(), tally.total, first.capacity};
}

}  // namespace tiepoint
