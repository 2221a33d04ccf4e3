// What users rely on: conventions, sample types, repeatability, masks, caps and errors.
#include <gmock/gmock.h>

#include <numeric>

#include "features/test_images.h"
#include "features/test_size.h"
#include "tiepoint/error.h"

namespace tiepoint::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

using SiftPlan = SiftTest;

TEST_P(SiftPlan, ABlobIsFoundAtItsCentre) {
  for (const int side : {128, 700}) {
    for (const double sigma : {2.5, 4.0, 7.0, 11.0}) {
      const Image exact = draw_blobs(side, side, {{64, 60, sigma, 200}}, 20);
      const Image bytes = image_of<std::uint8_t>(
          side, side, [&](int x, int y) { return pixel(exact, x, y) + 0.5; });
      const Features features = sift(bytes, options);
      ASSERT_FALSE(features.keypoints.empty());
      EXPECT_NEAR(features.keypoints[0].x, 64, 0.02) << sigma;
      EXPECT_NEAR(features.keypoints[0].y, 60, 0.02) << sigma;
      EXPECT_NEAR(features.keypoints[0].scale / sigma, 0.89, 0.03) << sigma;
    }
  }
}

TEST_P(SiftPlan, TheSampleTypeDoesNotMatter) {
  const Features bytes = sift(rescaled<std::uint8_t>(1), options);
  ASSERT_GT(bytes.keypoints.size(), 1000U);
  for (const Image& image :
       {rescaled<std::uint16_t>(16), rescaled<std::uint16_t>(256), rescaled<float>(1),
        rescaled<std::uint16_t>(1, 60000), rescaled<std::int8_t>(1, -128),
        rescaled<std::int32_t>(65536, -1e6), rescaled<double>(0x1p-70),
        rescaled<std::uint16_t>(257), rescaled<float>(1 / 255.0), rescaled<float>(1 / 65535.0)}) {
    EXPECT_TRUE(same_bytes(sift(image, options), bytes)) << name(image.type());
  }
}

TEST_P(SiftPlan, HotAndDeadPixelsChangeAlmostNothing) {
  const Features clean = sift(picture(), options);
  for (const float bad : {20000.0F, -1e30F, kNan, kInfinity}) {
    const Image image = Image::copy_of(picture());
    for (int i = 0; i < 10; ++i) pixel(image, 37 * i, 29 * i) = bad;
    for (int i = 0; i < 4; ++i) pixel(image, 300 + i % 2, 50 + i / 2) = bad;
    const Features features = sift(image, options);
    EXPECT_NEAR(1.0 * features.keypoints.size() / clean.keypoints.size(), 1, 0.01) << bad;
    EXPECT_GT(share_found(clean, features, 0.1), 0.98) << bad;
  }
}

TEST_P(SiftPlan, AGapGivesNoKeypointsAndChangesNoneFarFromIt) {
  options.range = {0, 255};
  const Features clean = sift(picture(), options);
  Image image = rescaled<std::int32_t>(1);
  image.invalid().add(-1);
  for (int y = 0; y < kHeight; ++y) std::fill_n(image.row<std::int32_t>(y) + 195, 11, -1);
  const Features features = sift(image, options);
  for (const Keypoint& keypoint : features.keypoints) {
    EXPECT_GT(std::abs(keypoint.x - 200), 5 + 2 * keypoint.scale);
  }
  for (std::size_t i = 0; i < clean.keypoints.size(); ++i) {
    const Keypoint& keypoint = clean.keypoints[i];
    if (std::abs(keypoint.x - 200) < 5 + 18 * keypoint.scale) continue;
    const int j = find_near(features, keypoint, 0);
    ASSERT_GE(j, 0) << i;
    EXPECT_DOUBLE_EQ(cosine(clean, i, features, j), 1) << i;
  }
}

TEST_P(SiftPlan, GivesTheSameBytesForAnyThreadCountOrEarlierCall) {
  options.device.threads = 1;
  const Features first = sift(picture(), options);
  EXPECT_TRUE(is_in_order(first));
  for (const int threads : {2, 7}) {
    options.device.threads = threads;
    Sift plan(kWidth, kHeight, options);
    plan.describe(picture(), plan.detect(texture(kWidth, kHeight, threads)).keypoints.first(9));
    for (int run = 0; run < 3; ++run) {
      EXPECT_TRUE(same_bytes(Features::copy_of(plan.detect(picture())), first));
    }
  }
}

TEST_P(SiftPlan, SharedResultsOutliveLaterCallsAndThePlan) {
  std::vector<std::pair<SharedFeatures, Features>> kept;
  {
    Sift plan(100, 80, options);
    for (int frame = 0; frame < 12; ++frame) {
      const Features copy = Features::copy_of(plan.detect(texture(100, 80, frame)));
      EXPECT_TRUE(same_bytes(copy, sift(texture(100, 80, frame), options)));
      if (frame % 3 != 0) kept.emplace_back(plan.share(), copy);
    }
  }
  for (const auto& [shared, copy] : kept)
    EXPECT_TRUE(same_bytes(Features::copy_of(shared.view), copy));
}

TEST_P(SiftPlan, MaskedPixelsHaveNoEffect) {
  const auto counts = [](int x, int y) { return x > 150 && (x + 3 * y) % 97 != 0; };
  options.mask = image_of<std::uint8_t>(kWidth, kHeight, counts);
  const Features masked = sift(picture(), options);
  ASSERT_GT(masked.keypoints.size(), 500U);
  for (const Keypoint& k : masked.keypoints) EXPECT_TRUE(counts(std::rint(k.x), std::rint(k.y)));
  const Image scribbled = image_of<float>(kWidth, kHeight, [&](int x, int y) {
    return counts(x, y) ? pixel(picture(), x, y) : x * y % 7 * 5000;
  });
  Sift plan(kWidth, kHeight, options);
  for (int run = 0; run < 3; ++run) {
    EXPECT_TRUE(same_bytes(Features::copy_of(plan.detect(scribbled)), masked));
  }

  plan.set_mask(rescaled<std::uint8_t>(0));
  EXPECT_TRUE(plan.detect(picture()).keypoints.empty());
  plan.set_mask({});
  options.mask = {};
  EXPECT_TRUE(same_bytes(Features::copy_of(plan.detect(picture())), sift(picture(), options)));
}

TEST_P(SiftPlan, ACapKeepsTheStrongestAfterTheMask) {
  options.mask = image_of<float>(kWidth, kHeight, [](int x, int) { return x < 250; });
  Features all = sift(picture(), options);
  for (const int cap : {1 << 30, 300, 1}) {
    options.max_features = cap;
    all.keypoints.resize(std::min<std::size_t>(cap, all.keypoints.size()));
    all.bytes.resize(all.keypoints.size() * kSiftDescriptorLength);
    EXPECT_TRUE(same_bytes(sift(picture(), options), all)) << cap;
  }
}

// Equal dots have equal responses, and more keypoints than a plan first has room for.
TEST_P(SiftPlan, ALatticeLosesNoKeypointsAndKeepsItsOrder) {
  const Image lattice = image_of<float>(256, 256, [](int x, int y) {
    return std::cos(x % 8 * M_PI / 4) + std::cos(y % 8 * M_PI / 4);
  });
  const Features features = sift(lattice, options);
  EXPECT_GT(features.keypoints.size(), 256U * 256 / 16);
  EXPECT_TRUE(is_in_order(features));
  options.upright = true;
  const Features upright = sift(lattice, options);
  for (int i = 0; i < 28 * 28; ++i) {
    const int column = i % 28, row = i / 28;
    const auto at_dot = [&](const Keypoint& k) {
      return std::hypot(k.x - 16 - 8 * column, k.y - 16 - 8 * row) < 0.01;
    };
    ASSERT_EQ(std::ranges::count_if(upright.keypoints, at_dot), 1) << i;
  }
}

TEST_P(SiftPlan, DescribesGivenKeypointsAsItDescribesItsOwn) {
  const Features found = sift(picture(), options);
  options.max_features = 5;
  EXPECT_TRUE(same_bytes(sift(picture(), found.keypoints, options), found));
  EXPECT_TRUE(sift(picture(), std::span<const Keypoint>(), options).keypoints.empty());

  std::vector<Keypoint> given = {found.keypoints[40], {-500, 1e30F, 2, kNan}, {9, 9, 1e30F, 1}};
  const Features some = sift(picture(), given, options);
  EXPECT_DOUBLE_EQ(cosine(some, 0, found, 40), 1);
  EXPECT_EQ(some.keypoints[1].angle, 0);
  EXPECT_EQ(std::accumulate(some.bytes.begin() + 128, some.bytes.end(), 0), 0);

  given = found.keypoints;
  for (Keypoint& keypoint : given) keypoint.angle = kNan;
  EXPECT_EQ(share_found(sift(picture(), given, options), found, 1e-5), 1);
}

TEST_P(SiftPlan, RootUprightAndDetectionAlone) {
  const Features plain = sift(picture(), options);
  options.root = true;
  const Features root = sift(picture(), options);
  ASSERT_EQ(root.keypoints, plain.keypoints);
  EXPECT_TRUE(root.root && !plain.root);
  const double sum = std::accumulate(plain.bytes.begin(), plain.bytes.begin() + 128, 0);
  for (int i = 0; i < 128; ++i)
    EXPECT_NEAR(root.bytes[i], 512 * std::sqrt(plain.bytes[i] / sum), 0.501);

  options.descriptors = false;
  const Features bare = sift(picture(), options);
  EXPECT_EQ(bare.keypoints, plain.keypoints);
  EXPECT_TRUE(bare.bytes.empty() && bare.descriptor_length == 0);

  options.upright = true;
  std::vector<Keypoint> places = plain.keypoints;
  for (Keypoint& keypoint : places) keypoint.angle = 0;
  places.erase(std::ranges::unique(places).begin(), places.end());
  EXPECT_LT(places.size(), plain.keypoints.size());
  EXPECT_EQ(sift(picture(), options).keypoints, places);
}

TEST_P(SiftPlan, ThresholdsDropWeakKeypointsAndEdges) {
  const Features usual = sift(picture(), options);
  options.contrast = 0.12;
  const Features strong = sift(picture(), options);
  EXPECT_GE(strong.keypoints.back().response, 0.04F);
  EXPECT_LT(usual.keypoints.at(strong.keypoints.size()).response, 0.04F);

  const Image streak = image_of<float>(128, 128, [](int x, int y) {
    return std::exp(-square((x - 64) / 20.0) / 2 - square((y - 64) / 2.0) / 2);
  });
  const auto has_centre = [&] {
    return std::ranges::any_of(sift(streak, options).keypoints, [](const Keypoint& k) {
      return std::hypot(k.x - 64, k.y - 64) < 0.1;
    });
  };
  EXPECT_FALSE(has_centre());
  options.edge = 1000;
  EXPECT_TRUE(has_centre());
}

TEST_P(SiftPlan, RefusesInputThatDoesNotSuitIt) {
  Sift plan(64, 48, options);
  EXPECT_THAT([&] { plan.detect(picture()); }, ThrowsMessage<InputError>(HasSubstr("400x300")));
  EXPECT_THAT([&] { plan.set_mask(picture()); }, ThrowsMessage<InputError>(HasSubstr("mask")));
  for (const Keypoint bad : {Keypoint{kNan, 1, 1}, {1, 1, 0}, {1, 1, 1, kInfinity}}) {
    EXPECT_THAT([&] { sift(picture(), {&bad, 1}, options); },
                ThrowsMessage<InputError>(HasSubstr("keypoint 0")));
  }
  EXPECT_THROW(Sift(0, 10, options), InputError);
  EXPECT_THROW(Sift(1 << 17, 1 << 17, options), InputError);
}

TEST_P(SiftPlan, AnImageOf108MegapixelsTakesUnder4Gb) {
  expect_108_megapixels_under_4gb(context(), options, 1500000);
}

TIEPOINT_TEST_ON(all_devices, SiftPlan);

TEST(SiftOptions, AnOptionOutOfRangeIsNamed) {
  const std::vector<std::pair<const char*, SiftOptions>> cases = {
      {"max-features is 0", {{.max_features = 0}}},
      {"range is 5,5", {{.range = {{5, 5}}}}},
      {"layers is 7", {.layers = 7}},
      {"sigma is 0.5", {.sigma = 0.5}},
      {"contrast is nan", {.contrast = kNan}},
      {"edge is 1", {.edge = 1}}};
  for (const auto& [message, options] : cases) {
    EXPECT_THAT([&] { check(options); }, ThrowsMessage<OptionError>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace tiepoint::test
