#include "tiepoint/motion.h"

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <numbers>

#include "motion/test_oracle.h"
#include "support/backends.h"
#include "tiepoint/error.h"

namespace tiepoint::test {
namespace {

using testing::Each;

double share_of(const MotionField& field, Status status) {
  return static_cast<double>(std::ranges::count(field.status, status)) /
         static_cast<double>(field.status.size());
}

double error_at(const MotionField& field, std::size_t i, double u, double v) {
  return std::hypot(field.u[i] - u, field.v[i] - v);
}

Levels with_noise(const Levels& clean, double sigma, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution noise(0.0, sigma);
  return {clean.width, clean.height, 8, [&](int x, int y) {
            return std::clamp(static_cast<int>(std::lround(clean.at(x, y) + noise(random))), 0,
                              255);
          }};
}

// Every option that changes what the kernels do, in turn.
MotionOptions varied_options(int index, const Device& device) {
  return {.method = index % 3 == 0 ? MotionMethod::full : MotionMethod::pyramid,
          .block = std::array{kAllBlocks, 16, 8, 4, kAllBlocks}.at(index % 5),
          .search = 3 + 2 * index,
          .precision = std::array{4, 4, 2, 4, 1, 4, 2}.at(index % 7),
          .goal = index % 4 == 1 ? MotionGoal::prediction : MotionGoal::motion,
          .cost = index / 2 % 3 == 1 ? MotionCost::satd : MotionCost::sad,
          .penalty = index % 6 == 5 ? 0.3 : 0,
          .device = device};
}

class MotionKernels : public BackendTest {};

TEST_P(MotionKernels, CostsAndPredictionsAreThoseOfTheVectors) {
  for (int index = 0; index < 12; ++index) {
    SCOPED_TRACE(index);
    const int width = 1 + index * 37 % 90;
    const int height = 70 - 6 * index;
    const int bits = index % 2 == 0 ? 8 : 16;
    std::mt19937 random(index);
    // Noise makes the filter overshoot, and sends vectors over the borders.
    const Levels picture = index % 3 == 2 ? white_noise(width, height, bits, random)
                                          : cloud_picture(width, height, 0, 0, 1, bits);
    const Levels target = index % 3 == 2 ? white_noise(width, height, bits, random)
                                         : cloud_picture(width, height, -2.7, 4.4, 1, bits);
    const MotionOptions options = varied_options(index, device());
    const auto [search, field] = Searched(picture, target, options);
    const auto cost_of = options.cost == MotionCost::sad ? sad : satd;
    for (std::size_t i = 0; i < field.u.size(); ++i) {
      ASSERT_EQ(std::fmod(field.u[i] * static_cast<float>(options.precision), 1.0F), 0);
      ASSERT_EQ(field.cost[i], static_cast<float>(cost_of(picture, target, area_of(field, i),
                                                          static_cast<int>(4 * field.u[i]),
                                                          static_cast<int>(4 * field.v[i]))));
    }

    const Prediction prediction = search.predict(field);
    const Image flow = dense_flow(field);
    double squares = 0;
    for (int i = 0; i < width * height; ++i) {
      const auto [u, v] = flow.row<std::array<float, 2>>(0)[i];
      const int guess = target.at_quarter(4 * (i % width) + static_cast<int>(4 * u),
                                          4 * (i / width) + static_cast<int>(4 * v));
      ASSERT_EQ(guess, bits == 8 ? prediction.predicted.row<std::uint8_t>(0)[i]
                                 : prediction.predicted.row<std::uint16_t>(0)[i]);
      ASSERT_EQ(picture.values[i] - guess, bits == 8 ? prediction.residual.row<std::int16_t>(0)[i]
                                                     : prediction.residual.row<std::int32_t>(0)[i]);
      squares += std::pow(picture.values[i] - guess, 2);
    }
    EXPECT_NEAR(prediction.psnr,
                10 * std::log10(std::pow((1 << bits) - 1, 2) * width * height / squares), 1e-9);
  }
}

TEST_P(MotionKernels, AgreeExactlyWithOneThreadOfTheBaseline) {
  for (const int bits : {8, 12}) {
    const Levels picture = cloud_picture(301, 139, 0, 0, 1, bits);
    const Levels target(301, 139, bits, [&](int x, int y) {
      return y > 100 ? 99 : static_cast<int>(clouds(0.97 * x - 20, y + 0.02 * x, 1)) << (bits - 8);
    });
    for (int index = bits / 12; index < 10; index += 2) {
      hwy::SetSupportedTargetsForTest(HWY_STATIC_TARGET);
      const Searched expected(picture, target, varied_options(index, {Device::Kind::cpu, 0, 1}));
      hwy::SetSupportedTargetsForTest(GetParam().vector_target);
      const Searched found(picture, target, varied_options(index, device()));
      EXPECT_EQ(listed(found.field.u), listed(expected.field.u)) << index;
      EXPECT_EQ(listed(found.field.v), listed(expected.field.v)) << index;
      EXPECT_EQ(listed(found.field.cost), listed(expected.field.cost)) << index;
      EXPECT_EQ(listed(found.field.status), listed(expected.field.status)) << index;
    }
  }
}

TIEPOINT_TEST_ON(all_backends, MotionKernels);

class Motion : public BackendTest {};

TEST_P(Motion, FollowsAnyShiftToAQuarterPixel) {
  const Levels picture = with_noise(cloud_picture(512, 320), 1, 1);
  for (const auto& [u, v] : {std::pair(0.25, -0.5), {-13.75, 6.25}, {121.5, -70.25}}) {
    const Searched result(picture, with_noise(cloud_picture(512, 320, u, v), 1, 2),
                          {.device = device()});
    const MotionField& field = result.field;
    for (std::size_t i = 0; i < field.u.size(); ++i) {
      const bool stays = field.left[i] + u >= 0 && field.left[i] + 16 + u <= 512 &&
                         field.top[i] + v >= 0 && field.top[i] + 16 + v <= 320;
      if (!stays) continue;
      EXPECT_LT(error_at(field, i, u, v), 0.26) << u << " at " << i;
      EXPECT_EQ(field.status[i], Status::ok);
    }
  }
}

// A pan with a flat patch, and a small square that crosses it the other way.
TEST_P(Motion, FollowsObjectsAndCarriesMotionAcrossFlatAreas) {
  const auto scene = [](int frame) {
    return with_noise(
        Levels(320, 256, 8,
               [frame](int x, int y) {
                 const double object_x = x - 192 + 41.5 * frame;
                 const double object_y = y - 160 - 9 * frame;
                 if (std::min(object_x, object_y) >= 0 && std::max(object_x, object_y) < 32) {
                   return static_cast<int>(clouds(object_x, object_y, 7));
                 }
                 const double ground_x = x - 5.25 * frame;
                 const bool flat = std::hypot(ground_x - 80, y - 80) < 36;
                 return flat ? 120 : static_cast<int>(clouds(ground_x, y, 1));
               }),
        2, frame);
  };
  const Searched result(scene(0), scene(1), {.device = device()});
  EXPECT_FALSE(result.field.cut);
  for (const int offset : {0, 16}) {
    EXPECT_LT(error_at(result.field, result.at(192 + offset, 160 + offset), -41.5, 9), 0.3);
    const std::size_t flat = result.at(64 + offset, 64 + offset);
    EXPECT_LT(error_at(result.field, flat, 5.25, 0), 1.1);
    EXPECT_NE(result.field.status[flat], Status::ok);
  }
  // This ground is hidden by the square in the second frame.
  EXPECT_NE(result.field.status[result.at(160, 176)], Status::ok);
}

TEST_P(Motion, ThePredictionGoalIsNeverWorseThanTheExactSearch) {
  const Levels picture = with_noise(cloud_picture(150, 100), 6, 1);
  const Levels target = with_noise(cloud_picture(150, 100, 3.4, 20), 6, 2);
  MotionOptions options{.block = kAllBlocks, .goal = MotionGoal::prediction, .device = device()};
  const Searched pyramid(picture, target, options);
  options.method = MotionMethod::full;
  const Searched refined(picture, target, options);
  options.precision = 1;
  const Searched exact(picture, target, options);
  for (std::size_t i = 0; i < exact.field.u.size(); ++i) {
    ASSERT_LE(pyramid.field.cost[i], exact.field.cost[i]);
    ASSERT_LE(refined.field.cost[i], exact.field.cost[i]);
    ASSERT_LE(std::abs(refined.field.v[i]), 16);
  }
}

TEST_P(Motion, SaysWhyAVectorCannotBeTrusted) {
  const auto status_of = [](const auto& rule, MotionMethod method = MotionMethod::pyramid) {
    const auto frame = [&](int index) {
      return Levels(96, 96, 8, [&](int x, int y) { return static_cast<int>(rule(x, y, index)); });
    };
    const Searched result(frame(0), frame(1), {.method = method, .search = 8, .device = device()});
    return std::tuple(result.field.status[result.at(40, 40)], result.field.u[result.at(40, 40)]);
  };
  EXPECT_EQ(status_of([](int, int, int) { return 50; }), std::tuple(Status::flat, 0));
  EXPECT_EQ(status_of([](int x, int, int t) { return clouds(x - 2 * t, 0, 1); }),
            std::tuple(Status::ambiguous, 2));
  EXPECT_EQ(
      status_of([](int x, int y, int t) { return clouds(x - 8 * t, y, 1); }, MotionMethod::full),
      std::tuple(Status::edge, 8));
}

TEST_P(Motion, ARepeatingPatternIsNeverOk) {
  for (const double pitch : {5.0, 8.0, 12.4, 27.3}) {
    const auto dots = [pitch](int frame) {
      const auto wave = [pitch](double at) { return std::cos(2 * std::numbers::pi * at / pitch); };
      return with_noise(Levels(192, 192, 8,
                               [&](int x, int y) {
                                 return static_cast<int>(
                                     128 + 45 * (wave(x - 7.3 * frame) + wave(y - 1.6 * frame)));
                               }),
                        1, frame);
    };
    EXPECT_EQ(share_of(Searched(dots(0), dots(1), {.device = device()}).field, Status::ok), 0)
        << pitch;
  }
}

TEST_P(Motion, FlagsCutsButNotNoiseOrFades) {
  const Levels picture = cloud_picture(256, 192);
  const Levels faded(256, 192, 8, [&](int x, int y) { return picture.at(x + 1, y) * 3 / 4; });
  for (const MotionMethod method : {MotionMethod::pyramid, MotionMethod::full}) {
    const MotionOptions options{.method = method, .block = 8, .device = device()};
    const Searched cut(picture, cloud_picture(256, 192, 0, 0, 2), options);
    EXPECT_TRUE(cut.field.cut);
    EXPECT_EQ(share_of(cut.field, Status::cut), 1);
    EXPECT_THAT(listed(cut.field.u), Each(testing::Not(testing::IsNan())));
    EXPECT_FALSE(
        Searched(with_noise(picture, 25, 1), with_noise(picture, 25, 2), options).field.cut);
    EXPECT_FALSE(Searched(picture, faded, options).field.cut);
  }
}

TEST_P(Motion, PairsFramesAtADistanceEitherWay) {
  const auto frame = [](int index) { return cloud_picture(64, 48, 1.5 * index, 0).image(); };
  MotionSearch search(frame(0), {.target = MotionTarget::both, .distance = 2, .device = device()});
  EXPECT_TRUE(search.search(frame(1)).empty());
  for (int index = 2; index < 8; ++index) {
    // A frame that is refused leaves the search as it was.
    EXPECT_THROW(search.search(cloud_picture(64, 47).image()), InputError);
    const std::span<const MotionField> fields =
        index == 3 ? search.skip() : search.search(frame(index));
    ASSERT_EQ(fields.size(), 2);
    EXPECT_EQ(std::tuple(fields[0].frame, fields[0].target, fields[1].frame, fields[1].target),
              std::tuple(index - 2, index, index, index - 2));
    if (index == 3 || index == 5) {
      EXPECT_EQ(share_of(fields[1], Status::unreadable), 1);
      EXPECT_TRUE(std::isnan(fields[0].u[5]) && std::isnan(search.predict(fields[0]).psnr));
    } else {
      EXPECT_EQ(std::tuple(fields[0].u[5], fields[1].u[5]), std::tuple(3, -3));
      EXPECT_GT(search.predict(fields[1]).psnr, 30);
    }
  }
}

TEST_P(Motion, TheContainerDoesNotChangeTheVectors) {
  const Levels picture = cloud_picture(96, 64);
  const Levels target = cloud_picture(96, 64, 2.3, -4);
  const MotionOptions options{.method = MotionMethod::full,
                              .precision = 1,
                              .goal = MotionGoal::prediction,
                              .device = device()};
  const Searched expected(picture, target, options);
  const auto expect_same = [&]<class T>(T, double origin, float step) {
    const Searched found(picture.as<T>(origin, step), target.as<T>(origin, step), options);
    EXPECT_EQ(listed(found.field.u), listed(expected.field.u));
    EXPECT_EQ(listed(found.field.status), listed(expected.field.status));
    EXPECT_EQ(found.field.cost[8], step * expected.field.cost[8]);
    EXPECT_EQ(found.search.predict(found.field).mean_squared_error,
              double{step} * step * expected.search.predict(expected.field).mean_squared_error);
  };
  expect_same(std::int8_t{}, -128, 1);
  expect_same(std::uint16_t{}, 0, 256);
  expect_same(std::int16_t{}, -20000, 16);
  expect_same(std::uint32_t{}, 1e6, 1024);
  expect_same(std::int32_t{}, -7, 1);
  expect_same(float{}, 60000, 0.25F);
  expect_same(double{}, 0, 0x1p-30F);

  const Image hot = picture.as<float>();
  hot.row<float>(0)[0] = 1e30F;
  const Searched found(hot, target.as<float>(), options);
  EXPECT_EQ(listed(found.field.u.subspan(1)), listed(expected.field.u.subspan(1)));
}

TEST_P(Motion, MaskedAndInvalidPixelsAreFlaggedAndTheirValuesIgnored) {
  const auto hidden = [](int x, int y) { return x >= 36 && x < 44 && y >= 36 && y < 44; };
  const auto frame = [&](int index, int filling) {
    return Levels(128, 96, 8, [&](int x, int y) {
      return hidden(x, y) ? filling : static_cast<int>(clouds(x - 16 * index, y, 1));
    });
  };
  MotionOptions options{.device = device()};
  options.mask = Levels(128, 96, 8, [&](int x, int y) { return hidden(x, y) ? 0 : 9; }).image();
  const Searched dark(frame(0, 0), frame(1, 3), options);
  const Searched bright(frame(0, 255), frame(1, 99), options);
  EXPECT_EQ(listed(dark.field.u), listed(bright.field.u));
  EXPECT_EQ(listed(dark.field.cost), listed(bright.field.cost));
  EXPECT_EQ(dark.field.status[dark.at(40, 40)], Status::invalid);
  EXPECT_EQ(dark.field.status[dark.at(60, 40)], Status::ok);
  EXPECT_NE(dark.field.status[dark.at(24, 40)], Status::ok);
  EXPECT_THROW(MotionSearch(cloud_picture(9, 9).image(), options), InputError);

  const Image with_nan = cloud_picture(128, 96).as<float>();
  with_nan.row<float>(40)[40] = kNan;
  const Searched result(with_nan, cloud_picture(128, 96, 1, 0).as<float>(), {.device = device()});
  EXPECT_EQ(result.field.status[result.at(40, 40)], Status::invalid);
  EXPECT_EQ(share_of(result.field, Status::invalid), 1.0 / 48);
  EXPECT_THAT(listed(result.field.u), Each(1));
}

TIEPOINT_TEST_ON(all_devices, Motion);

TEST(MotionOptions, OutOfRangeAreRefused) {
  for (const MotionOptions& options : std::initializer_list<MotionOptions>{{.block = 32},
                                                                           {.search = 0},
                                                                           {.search = 513},
                                                                           {.precision = 3},
                                                                           {.distance = 0},
                                                                           {.penalty = -1},
                                                                           {.penalty = kNan},
                                                                           {.peak = 0}}) {
    EXPECT_THROW(check(options), OptionError);
  }
}

}  // namespace
}  // namespace tiepoint::test
