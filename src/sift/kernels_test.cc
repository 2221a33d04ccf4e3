// SIFT against closed forms and a slow oracle, on every vector target and on the GPU.
#include <hwy/targets.h>

#include <array>
#include <numbers>
#include <numeric>

#include "features/test_images.h"

namespace tiepoint::test {
namespace {

constexpr double kPi = std::numbers::pi;

using SiftKernels = SiftTest;

// With k the ratio of two levels' sigmas, the difference of Gaussians at the centre of a blob of
// height 1 and width b is largest at sigma = b / sqrt(k), where it is (k - 1) / (k + 1).
TEST_P(SiftKernels, BlobsHaveTheirPlaceScaleAndResponse) {
  std::mt19937 random(5);
  const auto uniform = [&] { return random() / 0x1p32; };
  options.range = {0, 1};
  for (int trial = 0; trial < 30; ++trial) {
    options.layers = trial < 15 ? 3 : 2 + trial % 5;
    options.sigma = trial < 20 ? 1.6 : 1.2 + (trial - 20) / 4.5;
    options.upscale = trial % 2 == 0;
    const double smallest = options.sigma * (options.upscale ? 1 : 2);
    const Blob blob{100 + 30 * uniform(), 90 + 30 * uniform(), smallest * (1 + 2 * uniform()),
                    trial % 3 == 0 ? -0.5 : 0.5};
    SCOPED_TRACE(trial);
    const Features features = sift(draw_blobs(230 + trial, 215, {blob}, 0.5), options);
    ASSERT_FALSE(features.keypoints.empty());
    const Keypoint& found = features.keypoints.front();
    const double k = std::exp2(1.0 / options.layers);
    EXPECT_LT(std::hypot(found.x - blob.x, found.y - blob.y), 0.015 * blob.sigma);
    EXPECT_NEAR(found.scale * std::sqrt(k) / blob.sigma, 1, 0.03);
    EXPECT_NEAR(found.response / (0.5 * (k - 1) / (k + 1)), 1, 0.03);
  }
}

TEST_P(SiftKernels, AnglesRunFromXTowardsY) {
  for (int step = 0; step < 14; ++step) {
    const double angle = 0.05 + 0.47 * step;
    const Image ramp = image_of<float>(
        64, 64, [&](int x, int y) { return x * std::cos(angle) + y * std::sin(angle); });
    const Keypoint given{31, 33, 2, kNan};
    EXPECT_NEAR(sift(ramp, {&given, 1}, options).keypoints[0].angle, angle, 0.015);
  }
}

// Lowe's descriptor from every pixel of the exactly blurred blobs, with OpenCV's order of bins.
Features slow_descriptor(std::vector<Blob> blobs, int side, const Keypoint& keypoint) {
  for (Blob& blob : blobs) {
    const double variance = square(blob.sigma) + square(keypoint.scale);
    blob = {blob.x, blob.y, std::sqrt(variance), blob.height * square(blob.sigma) / variance};
  }
  const Image blurred = draw_blobs(side, side, blobs);
  const double c = std::cos(keypoint.angle), s = std::sin(keypoint.angle);
  const auto triangle = [](double distance) { return std::max(1 - std::abs(distance), 0.0); };
  std::array<double, kSiftDescriptorLength> sums{};
  for (int y = 1; y < side - 1; ++y) {
    for (int x = 1; x < side - 1; ++x) {
      const double u = ((x - keypoint.x) * c + (y - keypoint.y) * s) / (3 * keypoint.scale);
      const double v = ((y - keypoint.y) * c - (x - keypoint.x) * s) / (3 * keypoint.scale);
      if (std::max(std::abs(u), std::abs(v)) > 2.5) continue;
      const double dx = pixel(blurred, x + 1, y) - pixel(blurred, x - 1, y);
      const double dy = pixel(blurred, x, y + 1) - pixel(blurred, x, y - 1);
      const double bin = (keypoint.angle - std::atan2(dy, dx)) * 4 / kPi;
      const double weight = std::hypot(dx, dy) * std::exp(-(u * u + v * v) / 8);
      for (int i = 0; i < kSiftDescriptorLength; ++i) {
        const int row = i / 32, column = i / 8 % 4;
        const double in_cell = triangle(v + 1.5 - row) * triangle(u + 1.5 - column);
        if (in_cell > 0) sums[i] += weight * in_cell * triangle(std::remainder(bin - i % 8, 8));
      }
    }
  }
  const auto length = [&] {
    return std::sqrt(std::inner_product(sums.begin(), sums.end(), sums.begin(), 0.0));
  };
  for (const double cut = 0.2 * length(); double& sum : sums) sum = std::min(sum, cut);
  Features features;
  for (const double sum : sums) features.bytes.push_back(std::lround(512 * sum / length()));
  return features;
}

TEST_P(SiftKernels, DescriptorsAgreeWithTheSlowOracle) {
  constexpr int kSide = 120;
  std::mt19937 random(2);
  const auto uniform = [&] { return static_cast<float>(random() / 0x1p32); };
  std::vector<Blob> blobs(60);
  for (Blob& blob : blobs) {
    blob = {kSide * uniform(), kSide * uniform(), 2 + 5 * uniform(), uniform() - 0.5};
  }
  std::vector<Keypoint> keypoints(8);
  for (Keypoint& keypoint : keypoints) {
    keypoint = {50 + 20 * uniform(), 50 + 20 * uniform(), 1.5F + 3 * uniform(), 6.28F * uniform()};
  }
  const Features features = sift(draw_blobs(kSide, kSide, blobs), keypoints, options);
  ASSERT_EQ(features.keypoints, keypoints);
  for (std::size_t i = 0; i < keypoints.size(); ++i) {
    EXPECT_GT(cosine(features, i, slow_descriptor(blobs, kSide, keypoints[i]), 0), 0.99) << i;
    const auto first = features.bytes.begin() + static_cast<int>(i) * kSiftDescriptorLength;
    EXPECT_NEAR(std::sqrt(std::inner_product(first, first + 128, first, 0)), 512, 2);
  }
}

// Every octave of an image of 2^n + 1 pixels a side turns onto itself, but its tiles do not.
TEST_P(SiftKernels, AQuarterTurnGivesTheSameFeatures) {
  const Image image = texture(257, 129);
  const Image turned =
      image_of<float>(129, 257, [&](int x, int y) { return pixel(image, y, 128 - x); });
  options.range = {0, 255};
  const Features before = sift(image, options), after = sift(turned, options);
  ASSERT_GT(before.keypoints.size(), 200U);
  int same = 0;
  for (std::size_t i = 0; i < before.keypoints.size(); ++i) {
    const auto [x, y, scale, angle, response, laplacian] = before.keypoints[i];
    const int j = find_near(after, {128 - y, x, scale, static_cast<float>(angle + kPi / 2)}, 0.01);
    same += j >= 0 && cosine(before, i, after, j) > 0.999;
  }
  EXPECT_GE(same,
            0.99 * static_cast<double>(std::max(before.keypoints.size(), after.keypoints.size())));
}

TEST_P(SiftKernels, AgreesWithTheBestCpuTargetAtAnySize) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 8; ++trial) {
    const Image image = texture(40 + random() % 260, 40 + random() % 120, trial);
    options.upscale = trial % 4 != 3;
    options.root = trial % 2 == 1;
    options.device = device();
    hwy::SetSupportedTargetsForTest(GetParam().vector_target);
    const Features ours = sift(image, options);
    options.device = {Device::Kind::cpu};
    hwy::SetSupportedTargetsForTest(0);
    const Features reference = sift(image, options);
    ASSERT_FALSE(reference.keypoints.empty());
    std::size_t same = 0;
    for (std::size_t i = 0; i < ours.keypoints.size(); ++i) {
      const int j = find_near(reference, ours.keypoints[i], 0.005);
      same += j >= 0 && cosine(ours, i, reference, j) > 0.999;
    }
    // Rounding can tip a keypoint over a threshold.
    EXPECT_LE(std::max(ours.keypoints.size(), reference.keypoints.size()), same + 2) << trial;
  }
}

TEST_P(SiftKernels, BlankAndTinyImagesHaveNoKeypoints) {
  for (const float level : {0.0F, 77.0F, -3e30F, kNan}) {
    EXPECT_TRUE(sift(draw_blobs(150, 70, {}, level), options).keypoints.empty()) << level;
  }
  const Image image = texture(300, 300);
  const Keypoint given{0, 0, 2, kNan};
  for (const auto& [width, height] : {std::pair{1, 1}, {2, 3}, {5, 5}, {1, 300}, {300, 2}}) {
    for (const bool upscale : {false, true}) {
      options.upscale = upscale;
      const ImageView tiny = image.view().crop(0, 0, width, height);
      EXPECT_TRUE(sift(tiny, options).keypoints.empty());
      EXPECT_EQ(sift(tiny, {&given, 1}, options).bytes.size(), 128U);
    }
  }
}

TIEPOINT_TEST_ON(all_backends, SiftKernels);

}  // namespace
}  // namespace tiepoint::test
