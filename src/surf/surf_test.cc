// The kernels beside an oracle, and what users rely on.
#include <gmock/gmock.h>

#include "features/test_size.h"
#include "surf/test_oracle.h"
#include "tiepoint/error.h"

namespace tiepoint::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

Features detect(Surf& plan, const Image& image) { return Features::copy_of(plan.detect(image)); }

using SurfKernels = SurfTest;

TEST_P(SurfKernels, AgreeWithTheOracle) {
  options.range = {0, 255};
  for (const auto& [width, height, layers] :
       {std::array{331, 290, 3}, {1100, 70, 6}, {150, 401, 1}}) {
    const Image image = texture(width, height, layers);
    options.layers = layers;
    options.extended = layers != 3;
    const Features features = surf(image, options);
    const std::size_t count = features.keypoints.size();
    ASSERT_GT(count, 100U);
    std::vector<double> cosines;
    double same_angles = 0;
    for (std::size_t i = 0; i < count; i += count / 100) {
      const Keypoint& keypoint = features.keypoints[i];
      const auto [determinant, trace] = oracle::response_near(image, keypoint, options);
      EXPECT_NEAR(keypoint.response / determinant, 1, 1e-3) << i;
      EXPECT_EQ(keypoint.laplacian, trace > 0 ? 1 : -1) << i;
      const double turned = keypoint.angle - oracle::orientation(image, keypoint);
      same_angles += std::abs(std::remainder(turned, 2 * M_PI)) < 1e-3;
      cosines.push_back(
          cosine(features, i, oracle::descriptor(image, keypoint, options.extended), 0));
    }
    // A gradient on the edge of a sector may fall to either side.
    EXPECT_GT(same_angles / cosines.size(), 0.85);
    std::ranges::sort(cosines);
    EXPECT_GT(cosines[cosines.size() / 2], 0.99);
    EXPECT_GT(cosines.front(), 0.94);
  }
}

// Sums of these need more than 32 bits in some octaves at the first gain, and in all at the last.
TEST_P(SurfKernels, ValuesFarBeyondTheRangeLoseNothing) {
  const auto smooth = [](double gain) {
    return image_of<float>(kWidth, kHeight, [&](int x, int y) {
      return gain * (300 + pixel(picture(), x / 2, y / 2));
    });
  };
  options.range = {0, 1024};
  options.hessian_threshold = 1;
  const Features usual = surf(smooth(1), options);
  ASSERT_GT(usual.keypoints.size(), 300U);
  for (const double gain : {64.0, 4096.0, 131072.0}) {
    options.hessian_threshold = square(gain);
    const Features bright = surf(smooth(gain), options);
    EXPECT_EQ(share_found(usual, bright, 1e-3), 1) << gain;
    EXPECT_EQ(bright.keypoints.size(), usual.keypoints.size()) << gain;
  }
}

TEST_P(SurfKernels, ATransposedImageGivesTransposedKeypoints) {
  std::mt19937 random(1);
  options.range = {0, 255};
  options.upright = true;
  options.hessian_threshold = 0;
  for (int trial = 0; trial < 12; ++trial) {
    const int width = 1 + random() % 330, height = 1 + random() % 150;
    const Image image =
        image_of<float>(width, height, [&](int, int) { return random() % 65536 / 256.0; });
    options.layers = 1 + trial % 6;
    options.device.threads = 1 + trial % 2;
    const Features features = surf(image, options);
    Features other = surf(
        image_of<float>(height, width, [&](int x, int y) { return pixel(image, y, x); }), options);
    ASSERT_EQ(other.keypoints.size(), features.keypoints.size()) << width << "x" << height;
    for (Keypoint& keypoint : other.keypoints) std::swap(keypoint.x, keypoint.y);
    if (!other.keypoints.empty()) {
      EXPECT_EQ(share_found(features, other, 1e-2), 1);
    }
  }
}

TIEPOINT_TEST_ON(all_backends, SurfKernels);

using SurfPlan = SurfTest;

TEST_P(SurfPlan, ABlobIsFoundAtItsCentreWithItsSign) {
  for (const double sigma : {3.0, 4.0, 5.0, 7.0}) {
    for (const auto& [x, height] : {std::array{64.0, 200.0}, {64.5, -200.0}}) {
      const Features features = surf(draw_blobs(128, 128, {{x, 60, sigma, height}}, 20), options);
      ASSERT_FALSE(features.keypoints.empty());
      EXPECT_NEAR(features.keypoints[0].x, x, 0.02) << sigma;
      EXPECT_NEAR(features.keypoints[0].y, 60, 0.02) << sigma;
      EXPECT_EQ(features.keypoints[0].laplacian, height > 0 ? -1 : 1);
    }
  }
}

TEST_P(SurfPlan, TheSampleTypeAndAHotPixelDoNotMatter) {
  const Features bytes = surf(rescaled<std::uint8_t>(1), options);
  ASSERT_GT(bytes.keypoints.size(), 700U);
  for (const Image& image :
       {rescaled<std::uint16_t>(16), rescaled<std::uint16_t>(256), rescaled<float>(1),
        rescaled<std::uint16_t>(1, 60000), rescaled<float>(1 / 255.0)}) {
    EXPECT_TRUE(same_bytes(surf(image, options), bytes)) << name(image.type());
  }
  for (const float bad : {20000.0F, kNan}) {
    const Image image = Image::copy_of(picture());
    for (int i = 0; i < 10; ++i) pixel(image, 37 * i, 29 * i) = bad;
    EXPECT_NEAR(1.0 * surf(image, options).keypoints.size() / bytes.keypoints.size(), 1, 0.01);
  }
}

TEST_P(SurfPlan, GivesTheSameBytesForAnyThreadCountOrEarlierCall) {
  options.device.threads = 1;
  const Features first = surf(picture(), options);
  EXPECT_TRUE(is_in_order(first));
  for (const int threads : {2, 7}) {
    options.device.threads = threads;
    Surf plan(kWidth, kHeight, options);
    plan.describe(picture(), plan.detect(rescaled<float>(-1)).keypoints.first(9));
    for (int run = 0; run < 3; ++run) EXPECT_TRUE(same_bytes(detect(plan, picture()), first));
  }
}

TEST_P(SurfPlan, MaskedPixelsHaveNoEffectAndInventNothing) {
  options.range = {0, 255};
  const Features clean = surf(picture(), options);
  const auto counts = [](int x, int y) { return x > 100 && std::hypot(x - 300, y - 150) > 4; };
  options.mask = image_of<std::uint8_t>(kWidth, kHeight, counts);
  Features masked = surf(picture(), options);
  ASSERT_GT(masked.keypoints.size(), 400U);
  for (const Keypoint& keypoint : masked.keypoints) {
    EXPECT_EQ(std::ranges::count(clean.keypoints, std::tie(keypoint.x, keypoint.y),
                                 [](const Keypoint& k) { return std::tie(k.x, k.y); }),
              1);
  }
  Surf plan(kWidth, kHeight, options);
  const Image scribbled = image_of<float>(kWidth, kHeight, [&](int x, int y) {
    return counts(x, y) ? pixel(picture(), x, y) : x * y % 7 * 5000;
  });
  EXPECT_TRUE(same_bytes(detect(plan, scribbled), masked));
  plan.set_mask(rescaled<std::uint8_t>(0));
  EXPECT_TRUE(plan.detect(picture()).keypoints.empty());
  plan.set_mask({});
  EXPECT_TRUE(same_bytes(detect(plan, picture()), clean));

  options.max_features = 300;
  masked.keypoints.resize(300);
  masked.floats.resize(std::size_t{300} * kSurfDescriptorLength);
  EXPECT_TRUE(same_bytes(surf(picture(), options), masked));
}

// Equal dots have equal responses, and more keypoints than a plan first has room for.
TEST_P(SurfPlan, ALatticeLosesNoKeypointsAndKeepsItsOrder) {
  const Image lattice = image_of<float>(400, 400, [](int x, int y) {
    return std::cos(x % 10 * M_PI / 5) * std::cos(y % 10 * M_PI / 5);
  });
  options.layers = 6;
  const Features features = surf(lattice, options);
  EXPECT_GT(features.keypoints.size(), 400U * 400 / 32);
  EXPECT_TRUE(is_in_order(features));
}

TEST_P(SurfPlan, DescribesGivenKeypointsAsItDescribesItsOwn) {
  const Features found = surf(picture(), options);
  std::vector<Keypoint> given = found.keypoints;
  EXPECT_TRUE(same_bytes(surf(picture(), given, options), found));
  for (Keypoint& keypoint : given) keypoint.angle = kNan;
  EXPECT_TRUE(same_bytes(surf(picture(), given, options), found));

  given = {{-500, 1e30F, 2, kNan}, {9, 9, 3e38F, kNan}, {0, 0, 1e-30F, kNan}};
  const Features odd = surf(picture(), given, options);
  EXPECT_EQ(odd.keypoints[0].angle, 0);
  EXPECT_THAT(std::vector(odd.floats.begin(), odd.floats.begin() + 64), Each(0));
  EXPECT_NO_THROW(check(odd));
}

TEST_P(SurfPlan, UprightThresholdAndDetectionAlone) {
  Features usual = surf(picture(), options);
  options.descriptors = false;
  const Features bare = surf(picture(), options);
  EXPECT_EQ(bare.keypoints, usual.keypoints);
  EXPECT_TRUE(bare.floats.empty() && bare.descriptor_length == 0);

  options.upright = true;
  options.hessian_threshold = 900;
  std::erase_if(usual.keypoints, [](const Keypoint& k) { return k.response <= 900; });
  for (Keypoint& keypoint : usual.keypoints) keypoint.angle = static_cast<float>(1.5 * M_PI);
  EXPECT_EQ(surf(picture(), options).keypoints, usual.keypoints);
}

TEST_P(SurfPlan, BlankAndTinyImagesHaveNoKeypoints) {
  options.hessian_threshold = 0;
  options.octaves = 8;
  for (const Image& image : {rescaled<float>(0, 7), rescaled<float>(kNan), texture(1, 1),
                             texture(8, 8), texture(300, 8)}) {
    EXPECT_TRUE(surf(image, options).keypoints.empty());
  }
}

TEST_P(SurfPlan, AnImageOf108MegapixelsTakesUnder4Gb) {
  expect_108_megapixels_under_4gb(context(), options, 900000);
}

TIEPOINT_TEST_ON(all_devices, SurfPlan);

TEST(SurfOptions, AnOptionOutOfRangeIsNamed) {
  const std::vector<std::pair<const char*, SurfOptions>> cases = {
      {"max-features is 0", {{.max_features = 0}}},
      {"hessian-threshold is -1", {.hessian_threshold = -1}},
      {"hessian-threshold is nan", {.hessian_threshold = kNan}},
      {"octaves is 9", {.octaves = 9}},
      {"layers is 0", {.layers = 0}}};
  for (const auto& [message, options] : cases) {
    EXPECT_THAT([&] { check(options); }, ThrowsMessage<OptionError>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace tiepoint::test
