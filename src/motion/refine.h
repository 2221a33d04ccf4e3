// One pass of the local search, for one block: which vectors are tried, and which wins.
//
// A block tries the vectors of nearby blocks in an earlier field, and walks downhill from the best.
// A pass reads only earlier fields, so its blocks are independent and every device gets the same
// result. Vectors are compared by
//
//     (cost + penalty + cells) * (stiffness + sum over the neighbours of rho(distance to theirs)),
//     rho(d) = min(d, 3 px) + min(d, 32 px) / 4.
//
// The logarithm of that is the likelihood of a residual of unknown size plus a prior on smoothness,
// so one setting serves any bit depth, contrast and noise: a block leaves its neighbours only for a
// match that is better by some factor. That rho levels off lets the field break at objects' edges.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>

#include "motion/field.h"
#include "motion/samples.h"
#include "tiepoint/motion.h"

namespace tiepoint::block_motion {

// An earlier field, of this picture or of a copy that is smaller by `halvings` factors of two.
struct Guide {
  Field field;
  int halvings = 0;

  // The block over the centre of `block`.
  [[nodiscard]] TIEPOINT_HD Vector place_of(const Block& block) const {
    return {(block.left + block.width / 2) >> (halvings + field.grid.shape.width_bits),
            (block.top + block.height / 2) >> (halvings + field.grid.shape.height_bits)};
  }
  [[nodiscard]] TIEPOINT_HD Vector vector(int index) const {
    return {field.x[index] * (1 << halvings), field.y[index] * (1 << halvings)};
  }
  [[nodiscard]] TIEPOINT_HD Vector over(const Block& block) const {
    const auto [column, row] = place_of(block);
    return vector(row * field.grid.columns + column);
  }
};

using Seeds = std::array<Guide, 4>;

// Periods are looked for from this many pixels down. A best match there is only the picture's
// smoothness.
inline constexpr int kLeastPeriod = 2;
inline constexpr std::uint32_t kNoRival = UINT32_MAX;

struct RefinePass {
  Samples picture;
  Interpolated target;
  // Gives the first vector to try.
  Guide start;
  // Gives eight more, which are also those that the result should be close to.
  Guide neighbours;
  // Each gives one more, unless it is empty.
  Seeds seeds;
  // The walk's steps halve from the first to the last.
  int first_step = kPixel;
  int last_step = kPixel;
  // The start is the last pass over the same blocks, so its cost is known and its walk is done.
  bool settled = false;
  // The largest component that a vector may have.
  int limit = kLongestVector;
  // 0 ignores smoothness; otherwise less is smoother.
  int stiffness = 0;
  // Distances up to this do not count as rough.
  int slack = 0;
  Penalty penalty;
  // The cost by which vectors are compared, and the one that is stored.
  MotionCost cost = MotionCost::sad;
  MotionCost stored_cost = MotionCost::sad;
  // If given, the pass instead looks for a rival to each match of `start`, one of these vectors
  // away.
  Guide periods;
  Field out;
};

// Gives the cost of one block of a pass at any vector. This is all that differs between devices.
template <class T>
concept Matcher = requires(const T matcher, Vector vector, MotionCost kind) {
  { matcher.cost(vector, kind) } -> std::same_as<std::uint32_t>;
};

TIEPOINT_HD int lowest_bit(unsigned bits) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(bits)) - 1;  // nvcc compiles the standard function to nothing.
#else
  return std::countr_zero(bits);
#endif
}

template <Matcher M>
class BlockSearch {
 public:
  TIEPOINT_HD BlockSearch(const RefinePass& pass, const Block& block, const M& matcher)
      : pass_(pass), block_(block), matcher_(matcher) {
    const Grid& grid = pass.neighbours.field.grid;
    const auto [column, row] = pass.neighbours.place_of(block);
    const int columns[] = {std::max(column - 1, 0), column, std::min(column + 1, grid.columns - 1)};
    const int rows[] = {std::max(row - 1, 0), row, std::min(row + 1, grid.rows - 1)};
    TIEPOINT_UNROLL
    for (int i = 0; i < kAround; ++i) {
      const int place = i < kAround / 2 ? i : i + 1;
      const Vector vector =
          pass.neighbours.vector(rows[place / 3] * grid.columns + columns[place % 3]);
      neighbour_x_[i] = static_cast<std::int16_t>(vector.x);
      neighbour_y_[i] = static_cast<std::int16_t>(vector.y);
    }
  }

  TIEPOINT_HD Match run() { return pass_.periods.field.empty() ? improve() : find_rival(); }

 private:
  static constexpr int kAround = 8;
  static constexpr int kLongestWalk = 8;

  TIEPOINT_HD Match improve() {
    Vector start;
    if (pass_.settled) {
      const auto [column, row] = pass_.start.place_of(block_);
      const Match match = pass_.start.field.at(column, row);
      start = match.vector;
      offer(match);
    } else {
      start = pass_.start.over(block_);
      consider({std::clamp(start.x, -pass_.limit, pass_.limit),
                std::clamp(start.y, -pass_.limit, pass_.limit)});
      walk();
    }

    const Vector walked = best_.vector;
    for (unsigned left = distinct_neighbours(start, walked); left != 0; left &= left - 1) {
      const int i = lowest_bit(left);
      consider({neighbour_x_[i], neighbour_y_[i]});
    }
    if (!pass_.settled) {
      for (const Guide& seed : pass_.seeds) {
        if (!seed.field.empty() && seed.over(block_) != start) consider(seed.over(block_));
      }
      if (start != Vector{}) consider({});
    }
    if (best_.vector != walked) walk();
    if (pass_.stored_cost != pass_.cost)
      best_.cost = matcher_.cost(best_.vector, pass_.stored_cost);
    return best_;
  }

  // The best match about one period from the start, if there is a hill between the two.
  TIEPOINT_HD Match find_rival() {
    const Vector period = pass_.periods.over(block_);
    if (period.y == kLeastPeriod * kPixel) return {{}, kNoRival};
    const auto [x, y] = pass_.start.over(block_);
    // Two pixels towards it, to the nearest whole ones.
    const int longer = std::max(std::abs(period.x), period.y);
    const auto towards = [longer](int d) {
      return (4 * d + (d < 0 ? -longer : longer)) / (2 * longer) * kPixel;
    };
    const std::uint64_t hill =
        matcher_.cost({x + towards(period.x), y + towards(period.y)}, pass_.cost);
    best_.cost = kNoRival;
    consider({x + period.x, y + period.y});
    consider({x - period.x, y - period.y});
    if (std::uint64_t{2} * best_.cost >= hill) return {{}, kNoRival};
    walk(2);
    return best_;
  }

  // A bit for each neighbour whose vector is neither of these nor an earlier neighbour's.
  [[nodiscard]] TIEPOINT_HD unsigned distinct_neighbours(Vector a, Vector b) const {
    const auto code = [](int x, int y) { return x * (1 << 16) + y; };
    int codes[kAround];
    unsigned distinct = 0;
    TIEPOINT_UNROLL
    for (int i = 0; i < kAround; ++i) {
      codes[i] = code(neighbour_x_[i], neighbour_y_[i]);
      bool fresh = (codes[i] != code(a.x, a.y)) & (codes[i] != code(b.x, b.y));
      TIEPOINT_UNROLL
      for (int j = 0; j < i; ++j) fresh &= codes[i] != codes[j];
      distinct |= (fresh ? 1U : 0U) << i;
    }
    return distinct;
  }

  // Each move tries both ways along each axis, and the diagonal between the better two.
  TIEPOINT_HD void walk(int most_moves = kLongestWalk) {
    for (int step = pass_.first_step; step >= pass_.last_step; step /= 2) {
      for (int moves = 0; moves < most_moves; ++moves) {
        const auto [x, y] = best_.vector;
        const std::uint64_t left = consider({x - step, y});
        const std::uint64_t right = consider({x + step, y});
        const std::uint64_t up = consider({x, y - step});
        const std::uint64_t down = consider({x, y + step});
        const int dx = left < right ? -step : step;
        const int dy = up < down ? -step : step;
        consider({x + dx, y + dy});
        if (pass_.stiffness == 0) {
          consider({x - dx, y + dy});
          consider({x + dx, y - dy});
          consider({x - dx, y - dy});
        }
        if (best_.vector == Vector{x, y} || (step < pass_.first_step && step > pass_.last_step))
          break;
      }
    }
  }

  [[nodiscard]] TIEPOINT_HD int roughness(Vector vector) const {
    if (pass_.stiffness == 0) return 1;
    // In 16 bits, and as a loop, the eight become one vector of a CPU.
    using Short = std::int16_t;
    constexpr Short kNear = 3 * kPixel;
    constexpr Short kFar = 32 * kPixel;
    const auto slack = static_cast<Short>(pass_.slack);
    const auto apart = [](int a, Short b) {
      const auto difference = static_cast<Short>(a - b);
      return std::min(std::max(difference, static_cast<Short>(-difference)), Short{kFar});
    };
    Short sum = 0;
#ifndef __CUDACC__
#pragma GCC unroll 1
#endif
    for (int i = 0; i < kAround; ++i) {
      const auto distance =
          static_cast<Short>(apart(vector.x, neighbour_x_[i]) + apart(vector.y, neighbour_y_[i]));
      sum = static_cast<Short>(sum + std::max(std::min(distance, Short{kNear}), slack) - slack +
                               (std::min(distance, Short{kFar}) >> 2));
    }
    return pass_.stiffness + sum;
  }

  // Returns the vector's score, or more than any if it is out of bounds.
  TIEPOINT_HD std::uint64_t consider(Vector vector) {
    if (std::abs(vector.x) > pass_.limit || std::abs(vector.y) > pass_.limit) return UINT64_MAX;
    return offer({vector, matcher_.cost(vector, pass_.cost)});
  }

  TIEPOINT_HD std::uint64_t offer(const Match& match) {
    const std::uint32_t extra = (pass_.penalty.of_cell(match.vector) + 1)
                                << pass_.out.grid.shape.cell_bits();
    const std::uint64_t score = std::uint64_t{match.cost + extra} * roughness(match.vector);
    if (score < best_score_ || (score == best_score_ && comes_before(match.vector, best_.vector))) {
      best_ = match;
      best_score_ = score;
    }
    return score;
  }

  const RefinePass& pass_;
  Block block_;
  const M& matcher_;
  std::int16_t neighbour_x_[kAround];
  std::int16_t neighbour_y_[kAround];
  Match best_;
  std::uint64_t best_score_ = UINT64_MAX;
};

}  // namespace tiepoint::block_motion
