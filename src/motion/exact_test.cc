#include <gmock/gmock.h>

#include <tuple>

#include "core/buffer.h"
#include "motion/test_oracle.h"
#include "support/backends.h"
#include "tiepoint/error.h"
#include "tiepoint/sad.h"

namespace tiepoint::test {
namespace {

constexpr std::array<std::pair<int, int>, 7> kShapes = {
    {{16, 16}, {16, 8}, {8, 16}, {8, 8}, {8, 4}, {4, 8}, {4, 4}}};

struct Case {
  Levels picture, target;
  int range;
};

// White noise, which prunes nothing; two levels, which tie often; and smooth motion.
Case random_case(int index, int range) {
  std::mt19937 random(index);
  const int most = range > 16 ? 24 : 50;
  const int width = 1 + static_cast<int>(random() % most);
  const int height = 1 + static_cast<int>(random() % most);
  const int bits = std::array{8, 16, 8, 10}.at(index % 4);
  const auto make = [&](int frame) {
    if (index % 3 == 0) return white_noise(width, height, bits, random);
    if (index % 3 == 1) return cloud_picture(width, height, 3.3 * frame, -2.0 * frame, index, bits);
    return Levels(width, height, bits,
                  [&](int, int) { return random() % 40 == 0 ? (1 << bits) - 1 : 0; });
  };
  return {make(0), make(1), range};
}

std::vector<Case> random_cases() {
  std::vector<Case> cases;
  for (const int range : {16, 16, 16, 1, 2, 3, 5, 7, 8, 11, 15, 16, 17, 21, 34, 20, 16}) {
    cases.push_back(random_case(static_cast<int>(cases.size()), range));
  }
  // Whole macroblocks in several tiles, and the largest differences.
  cases.push_back({cloud_picture(32, 16), cloud_picture(32, 16, 19, 1), 24});
  for (const int bits : {8, 16}) {
    cases.push_back({{16, 16, bits, [](int, int) { return 0; }},
                     {16, 16, bits, [bits](int, int) { return (1 << bits) - 1; }},
                     2});
  }
  return cases;
}

// The cost, u and v of a block's best position.
std::tuple<float, float, float> best_of(const Case& pair, const Area& area, int cells,
                                        double penalty) {
  std::tuple<std::int64_t, int, int, int, std::int64_t> best{INT64_MAX, 0, 0, 0, 0};
  for (int v = -pair.range; v <= pair.range; ++v) {
    for (int u = -pair.range; u <= pair.range; ++u) {
      const std::int64_t cost = sad(pair.picture, pair.target, area, 4 * u, 4 * v);
      const std::int64_t extra = cells * std::llround(16 * penalty * (std::abs(u) + std::abs(v)));
      best = std::min(best, {cost + extra, u * u + v * v, v, u, cost});
    }
  }
  return {std::get<4>(best), std::get<3>(best), std::get<2>(best)};
}

class Exact : public BackendTest {
 protected:
  static MotionOptions options(int block, int range, double penalty = 0) {
    return {.method = MotionMethod::full,
            .block = block,
            .search = range,
            .precision = 1,
            .goal = MotionGoal::prediction,
            .penalty = penalty,
            .device = device()};
  }

  static void expect_best(const Case& pair, int block, double penalty) {
    const Searched result(pair.picture, pair.target, options(block, pair.range, penalty));
    const MotionField& field = result.field;
    std::size_t i = 0;
    for (const auto& [width, height] : kShapes) {
      if (block != kAllBlocks && (width != block || height != block)) continue;
      for (int top = 0; top < pair.picture.height; top += height) {
        for (int left = 0; left < pair.picture.width; left += width, ++i) {
          ASSERT_EQ(std::tuple(field.left[i], field.top[i], field.width[i], field.height[i]),
                    std::tuple(left, top, std::min(width, pair.picture.width - left),
                               std::min(height, pair.picture.height - top)));
          ASSERT_EQ(std::tuple(field.cost[i], field.u[i], field.v[i]),
                    best_of(pair, area_of(field, i), width * height / 16, penalty))
              << "block " << i << " of size " << block << ", range " << pair.range;
        }
      }
    }
    EXPECT_EQ(i, field.u.size());
  }
};

TEST_P(Exact, FindsTheLeastSadAndTheShortestVector) {
  for (const Case& pair : random_cases()) {
    for (const int block : {kAllBlocks, 16}) expect_best(pair, block, 0);
  }
  for (const int block : {8, 4}) expect_best(random_case(4, 6), block, 0);
}

TEST_P(Exact, APenaltyIsMinimisedWithTheCost) {
  for (const double penalty : {0.0625, 1.5, 1e9}) {
    for (const int block : {kAllBlocks, 16}) {
      expect_best({cloud_picture(32, 20), cloud_picture(32, 20, 9, 5), 17}, block, penalty);
      expect_best(random_case(1, 5), block, penalty);
    }
  }
}

TEST_P(Exact, PruningChangesNothingOnAWidePicture) {
  std::mt19937 random(3);
  const auto noisy = [&](double shift) {
    return Levels(600, 48, 8, [&](int x, int y) {
      return static_cast<int>(x % 200 < 60 ? 90 : clouds(x - shift * x, y + 500 * shift, 2)) +
             (x > 300 ? static_cast<int>(random() % 5) : 0);
    });
  };
  const Levels picture = noisy(0);
  const Levels target = noisy(0.02);
  for (const int range : {16, 40}) {
    const Searched pruned(picture, target, options(16, range));
    const Searched dense(picture, target, options(kAllBlocks, range));
    const std::size_t count = pruned.field.u.size();
    EXPECT_EQ(listed(pruned.field.u), listed(dense.field.u.first(count)));
    EXPECT_EQ(listed(pruned.field.v), listed(dense.field.v.first(count)));
    EXPECT_EQ(listed(pruned.field.cost), listed(dense.field.cost.first(count)));
  }
}

std::vector<std::uint32_t> slow_table(const Case& pair, const SadShape& shape) {
  std::vector<std::uint32_t> table;
  for (int macroblock = 0; macroblock < shape.rows * shape.columns; ++macroblock) {
    for (const auto& [width, height] : kShapes) {
      for (int i = 0; i < 256 / width / height; ++i) {
        const Area area{macroblock % shape.columns * 16 + i * width % 16,
                        macroblock / shape.columns * 16 + i * width / 16 * height, width, height};
        for (int place = 0; place < shape.side * shape.side; ++place) {
          table.push_back(sad(pair.picture, pair.target, area,
                              4 * (place % shape.side - pair.range),
                              4 * (place / shape.side - pair.range)));
        }
      }
    }
  }
  return table;
}

TEST_P(Exact, TheTableHoldsEveryCost) {
  std::vector<Case> cases = random_cases();
  cases.push_back(random_case(0, 0));
  for (const Case& pair : cases) {
    SadTable table(pair.target.image(), pair.picture.image(), {pair.range, device()});
    const SadShape& shape = table.shape();
    const std::vector<std::uint32_t> expected = slow_table(pair, shape);
    const auto expect_same = [&]<class T>(T) {
      // In two parts, with a guard at either end.
      const Buffer<T> entries = upload(context(), std::vector<T>(expected.size() + 2, 77));
      table.compute(1, shape.rows - 1, entries.data() + 1 + expected.size() / shape.rows,
                    context().memory());
      table.compute(0, 1, entries.data() + 1, context().memory());
      const std::vector<T> found = download(context(), entries.data(), entries.size());
      EXPECT_TRUE(std::equal(expected.begin(), expected.end(), found.begin() + 1)) << pair.range;
      EXPECT_EQ(found.front() + found.back(), 2 * 77);

      std::vector<T> on_host(expected.size());
      table.compute(0, shape.rows, on_host.data());
      EXPECT_TRUE(std::ranges::equal(expected, on_host));
    };
    pair.picture.bits > 8 ? expect_same(std::uint32_t{}) : expect_same(std::uint16_t{});
  }
}

TEST_P(Exact, TheTableRefusesWhatItCannotHold) {
  const Levels picture = cloud_picture(16, 16);
  EXPECT_THROW(SadTable(picture.as<float>(), picture.as<float>()), InputError);
  EXPECT_THROW(SadTable(picture.image(), cloud_picture(16, 32).image()), InputError);
  EXPECT_THROW(SadTable(picture.image(), picture.image(), {.search = 513}), OptionError);
  EXPECT_THROW(SadTable(picture.image(), picture.image()).compute(1, 1, nullptr), InputError);
}

TIEPOINT_TEST_ON(all_backends, Exact);

}  // namespace
}  // namespace tiepoint::test
