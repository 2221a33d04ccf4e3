// Each lane of a vector holds one query, and candidates are broadcast to all of them a 32-bit word
// at a time. So a lane keeps its own two best, and nothing is ever summed across lanes.
#include <algorithm>
#include <cstring>
#include <limits>
#include <vector>

#include "match/nearest.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "match/nearest_cpu.cc"
#include <hwy/foreach_target.h>

#include "core/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tiepoint::HWY_NAMESPACE {

constexpr int kN = kLanes<float>;
// The tile of sums that stays in registers: vectors of queries by candidates.
constexpr int kVectors = kN == 16 ? 4 : 2;
constexpr int kColumns = 4;

// A metric says how descriptors are cut into words, how a pair of words adds to a sum, and how that
// sum becomes a score that differs from the squared distance by an offset of the query alone.
struct FloatMetric {
  using Word = float;
  using V = hn::Vec<hn::ScalableTag<Word>>;
  const NearestSearch& search;

  [[nodiscard]] int words() const { return search.queries.length; }
  [[nodiscard]] const Word* row(const PaddedRows& rows, int index) const {
    return static_cast<const Word*>(rows.values) + std::ptrdiff_t{index} * words();
  }
  const Word* query(int index) { return row(search.queries, index); }
  const Word* candidates(int first) { return row(search.candidates, first); }
  static HWY_INLINE V add(V sum, V query, V candidate) {
    const V gap = hn::Sub(query, candidate);
    return hn::MulAdd(gap, gap, sum);
  }
  [[nodiscard]] static HWY_INLINE V score(V sum, int /*candidate*/) { return sum; }
  [[nodiscard]] static Word offset(int /*query*/) { return 0; }
};

// With VNNI a word is four bytes, and the candidate's must be signed, so they are less 128.
// Elsewhere a word is two bytes widened, as the product of byte pairs would saturate.
struct ByteMetric {
  using Word = std::int32_t;
  using V = hn::Vec<hn::ScalableTag<Word>>;
  static constexpr bool kQuads = HWY_TARGET == HWY_AVX3_DL;
  using Element = std::conditional_t<kQuads, std::uint8_t, std::int16_t>;
  static constexpr int kWords = kByteLength * sizeof(Element) / sizeof(Word);
  const NearestSearch& search;
  HWY_ALIGN Word staged[kColumns * kWords];

  static constexpr int words() { return kWords; }
  static const std::uint8_t* row(const PaddedRows& rows, int index) {
    return static_cast<const std::uint8_t*>(rows.values) + std::ptrdiff_t{index} * kByteLength;
  }
  HWY_INLINE const Word* stage(const std::uint8_t* HWY_RESTRICT bytes, int count, int flip) {
    using Staged [[gnu::may_alias]] = Element;
    for (int i = 0; i < count; ++i) reinterpret_cast<Staged*>(staged)[i] = bytes[i] ^ flip;
    return staged;
  }
  const Word* query(int index) { return stage(row(search.queries, index), kByteLength, 0); }
  HWY_INLINE const Word* candidates(int first) {
    return stage(row(search.candidates, first), kColumns * kByteLength, kQuads ? 128 : 0);
  }
  static HWY_INLINE V add(V sum, V query, V candidate) {
#if HWY_TARGET == HWY_AVX3_DL
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(query.raw), "v"(candidate.raw));
    return sum;
#else
    const hn::ScalableTag<Word> d;
    const hn::ScalableTag<std::int16_t> halves;
    V rest = hn::Zero(d);
    const V part = hn::ReorderWidenMulAccumulate(d, hn::BitCast(halves, query),
                                                 hn::BitCast(halves, candidate), hn::Zero(d), rest);
    return hn::Add(sum, hn::RearrangeToOddPlusEven(part, rest));
#endif
  }
  [[nodiscard]] HWY_INLINE V score(V sum, int candidate) const {
    return hn::Sub(hn::Set(hn::DFromV<V>(), search.candidates.norms[candidate]), hn::Add(sum, sum));
  }
  [[nodiscard]] Word offset(int index) const {
    int sum = 0;
    for (int i = 0; kQuads && i < kByteLength; ++i) sum += row(search.queries, index)[i];
    return search.queries.norms[index] - 256 * sum;
  }
};

// The two best scores of kRowMultiple queries, and their candidates.
template <class Word>
struct Leaders {
  HWY_ALIGN Word scores[2][kRowMultiple];
  HWY_ALIGN std::int32_t indices[2][kRowMultiple];

  Leaders() {
    for (int rank = 0; rank < 2; ++rank) {
      std::fill_n(scores[rank], kRowMultiple, std::numeric_limits<Word>::max());
      std::fill_n(indices[rank], kRowMultiple, -1);
    }
  }

  // Offers one candidate to the queries from `lane` on. What loses a place is offered the next.
  template <class V>
  HWY_INLINE void offer(int lane, V score, int candidate) {
    const hn::DFromV<V> d;
    const hn::ScalableTag<std::int32_t> di;
    auto index = hn::Set(di, candidate);
    auto wins = hn::FirstN(d, 0);
    for (int rank = 0; rank < 2; ++rank) {
      const V held = hn::Load(d, scores[rank] + lane);
      const auto holder = hn::Load(di, indices[rank] + lane);
      wins = hn::Or(wins, hn::Lt(score, held));
      hn::Store(hn::IfThenElse(wins, score, held), d, scores[rank] + lane);
      hn::Store(hn::IfThenElse(hn::RebindMask(di, wins), index, holder), di, indices[rank] + lane);
      score = hn::IfThenElse(wins, held, score);
      index = hn::IfThenElse(hn::RebindMask(di, wins), holder, index);
    }
  }
};

// Scores kColumns candidates against kVectors vectors of queries, whose words are in `panel`.
template <class Metric, class Word = typename Metric::Word>
HWY_INLINE void score_tile(const Metric& metric, const Word* panel, const Word* candidates,
                           int first_candidate, int lane, Leaders<Word>& leaders) {
  const hn::ScalableTag<Word> d;
  using V = typename Metric::V;
  const int words = metric.words();
  V sums[kVectors * kColumns];
  TIEPOINT_UNROLL
  for (V& sum : sums) sum = hn::Zero(d);
#pragma GCC unroll 1
  for (int k = 0; k < words; ++k, panel += kRowMultiple) {
    TIEPOINT_UNROLL
    for (int i = 0; i < kVectors * kColumns; ++i) {
      sums[i] = Metric::add(sums[i], hn::LoadU(d, panel + i % kVectors * kN),
                            hn::Set(d, candidates[i / kVectors * words + k]));
    }
  }
  TIEPOINT_UNROLL
  for (int v = 0; v < kVectors; ++v, lane += kN) {
    const V bar = hn::Load(d, leaders.scores[1] + lane);
    V scores[kColumns];
    auto passes = hn::FirstN(d, 0);
    TIEPOINT_UNROLL
    for (int c = 0; c < kColumns; ++c) {
      scores[c] = metric.score(sums[c * kVectors + v], first_candidate + c);
      passes = hn::Or(passes, hn::Lt(scores[c], bar));
    }
    if (HWY_LIKELY(hn::AllFalse(d, passes))) continue;
    TIEPOINT_UNROLL
    for (int c = 0; c < kColumns; ++c) leaders.offer(lane, scores[c], first_candidate + c);
  }
}

template <class Metric>
void search_block(Metric metric, int first_query) {
  using Word = typename Metric::Word;
  const NearestSearch& search = metric.search;
  const int words = metric.words();
  HWY_ALIGN Word panel[kMaxDescriptorLength * kRowMultiple];
  for (int lane = 0; lane < kRowMultiple; ++lane) {
    const Word* query = metric.query(first_query + lane);
    for (int k = 0; k < words; ++k) panel[k * kRowMultiple + lane] = query[k];
  }

  Leaders<Word> leaders;
  const int count = *search.candidates.count;
  for (int first = 0; first < count; first += kColumns) {
    const Word* candidates = metric.candidates(first);
    for (int lane = 0; lane < kRowMultiple; lane += kVectors * kN) {
      score_tile(metric, panel + lane, candidates, first, lane, leaders);
    }
  }

  for (int lane = 0; lane < std::min(kRowMultiple, *search.queries.count - first_query); ++lane) {
    const Word offset = metric.offset(first_query + lane);
    const auto neighbour = [&](int rank) {
      const int index = leaders.indices[rank][lane];
      if (index < 0 || index >= count) return kNoNeighbour;
      return make_neighbour(static_cast<float>(leaders.scores[rank][lane] + offset), index);
    };
    search.nearest[first_query + lane] = {neighbour(0), neighbour(1)};
  }
}

void search_blocks(const NearestSearch& search, int begin, int end) {
  for (int block = begin; block < end; ++block) {
    if (search.queries.norms != nullptr) {
      search_block(ByteMetric{search}, block * kRowMultiple);
    } else {
      search_block(FloatMetric{search}, block * kRowMultiple);
    }
  }
}

}  // namespace tiepoint::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiepoint {

HWY_EXPORT(search_blocks);

void find_nearest_cpu(const Context& context, const NearestSearch& search) {
  const int blocks = ceil_div(*search.queries.count, kRowMultiple);
  context.parallel_for(blocks, 1, [&](int begin, int end, int /*worker*/) {
    HWY_DYNAMIC_DISPATCH(search_blocks)(search, begin, end);
  });
}

}  // namespace tiepoint
#endif
