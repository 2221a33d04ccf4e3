#include "tiepoint/synth.h"

#include <cmath>
#include <numbers>
#include <random>

#include "support/backends.h"
#include "synth/options.h"
#include "tiepoint/error.h"

namespace tiepoint {
namespace {

class Synth : public test::BackendTest {
 protected:
  static SynthOptions floats(int side) {
    return {.width = side, .height = side, .type = SampleType::float32, .device = device()};
  }
};

// The mean of value(x, y) over a square, less a margin.
template <class Function>
double mean_over(int side, int margin, const Function& value) {
  double sum = 0;
  for (int y = margin; y < side - margin; ++y) {
    for (int x = margin; x < side - margin; ++x) sum += value(x, y);
  }
  return sum / square(side - 2 * margin);
}

// Interpolation by a windowed sinc: nearly exact for an image with nothing near the Nyquist rate.
double sinc_at(const Image& image, double x, double y) {
  constexpr int kReach = 16;
  const auto weight = [](double distance) {
    const double angle = std::numbers::pi * distance;
    return (angle == 0 ? 1 : std::sin(angle) / angle) * std::exp(-square(distance) / 26);
  };
  double sum = 0;
  for (int j = static_cast<int>(y) - kReach; j <= y + kReach; ++j) {
    for (int i = static_cast<int>(x) - kReach; i <= x + kReach; ++i) {
      sum += weight(i - x) * weight(j - y) * image.row<float>(j)[i];
    }
  }
  return sum;
}

TEST_P(Synth, SpeckleHasItsLevelContrastAndSize) {
  const Image image = Specimen(floats(512)).render(0);
  const auto at = [&](int x, int y) { return (image.row<float>(y)[x] - 128) / 40; };
  EXPECT_NEAR(mean_over(512, 0, at), 0, 0.03);
  for (const int lag : {0, 1, 3, 9}) {
    const double expected = std::exp(-square(lag / 3.0));
    EXPECT_NEAR(mean_over(512, 9, [&](int x, int y) { return at(x, y) * at(x + lag, y); }),
                expected, 0.04);
    EXPECT_NEAR(mean_over(512, 9, [&](int x, int y) { return at(x, y) * at(x, y + lag); }),
                expected, 0.04);
  }
}

TEST_P(Synth, PixelsMoveAsTheTruthSays) {
  SynthOptions options = floats(200);
  options.shift = {1.15, -0.85};
  options.stretch = {0.02, -0.01};
  options.shear = 0.015;
  options.rotation = 1.1;
  options.sine = {0.3, -0.4};
  options.hole_radius = 12;
  options.crack_tip = {60, 99};
  options.crack_opening = 3;
  const Specimen specimen(options);
  const Image first = specimen.render(0);
  const Image moved = specimen.render(2);
  for (const auto& [x, y] : {std::pair{50, 65}, {140, 60}, {52, 130}, {150, 100}, {100, 145}}) {
    const Point motion = specimen.truth(2, {1.0 * x, 1.0 * y});
    // The gradient is about 20 a pixel, so this is a few 1e-4 px.
    EXPECT_NEAR(sinc_at(moved, x + motion.x, y + motion.y), first.row<float>(y)[x], 0.01);
  }
  EXPECT_TRUE(std::isnan(specimen.truth(2, {100, 100}).x));
}

TEST_P(Synth, NoiseIsNewInEachFrameAndRepeatsWithTheSeed) {
  SynthOptions options = floats(256);
  options.contrast = 0;
  options.noise = 3;
  const Image first = Specimen(options).render(0);
  const Image again = Specimen(options).render(0);
  const Image second = Specimen(options).render(1);
  options.seed = 2;
  const Image other = Specimen(options).render(0);
  const auto covariance = [&](const Image& image) {
    return mean_over(256, 0, [&](int x, int y) {
      return (first.row<float>(y)[x] - 128) * (image.row<float>(y)[x] - 128);
    });
  };
  EXPECT_NEAR(covariance(first), 9, 0.2);
  EXPECT_EQ(covariance(again), covariance(first));
  EXPECT_NEAR(covariance(second), 0, 0.2);
  EXPECT_NEAR(covariance(other), 0, 0.2);
}

TEST_P(Synth, IntegersAreRoundedAndClamped) {
  SynthOptions options = floats(64);
  options.contrast = 100;
  const Image exact = Specimen(options).render(0);
  options.type = SampleType::uint8;
  const Image bytes = Specimen(options).render(0);
  for (int i = 0; i < 64 * 64; ++i) {
    ASSERT_NEAR(bytes.row<std::uint8_t>(0)[i], std::clamp(exact.row<float>(0)[i], 0.F, 255.F), 0.5);
  }
}

TEST_P(Synth, DotsRepeatAndACrackShowsTheBackground) {
  SynthOptions options = floats(64);
  options.pattern = SynthPattern::dots;
  options.crack_opening = 6;
  const Image closed = Specimen(options).render(0);
  EXPECT_NEAR(closed.row<float>(24)[36], 48, 1e-3);
  EXPECT_EQ(closed.row<float>(13)[14], closed.row<float>(49)[38]);
  const Image open = Specimen(options).render(1);
  EXPECT_EQ(open.row<float>(32)[0], 8);
  EXPECT_EQ(open.row<float>(39)[0], closed.row<float>(36)[0]);
}

TEST_P(Synth, GivesItsFramesInOrder) {
  SynthOptions options = floats(16);
  options.frames = 3;
  options.shift = {1, 0};
  const Specimen specimen(options);
  const auto frames = specimen.frames();
  const Image first = specimen.render(0);
  int count = 0;
  while (const std::optional<Frame> frame = frames->next()) {
    EXPECT_EQ(static_cast<const float*>(frame->pixels.data)[count++], first.row<float>(0)[0]);
  }
  EXPECT_EQ(count, 3);
}

TIEPOINT_TEST_ON(all_devices, Synth);

TEST(SynthTruth, FollowsTheConventions) {
  const Point turned =
      Specimen({.width = 101, .height = 101, .rotation = std::numbers::pi / 4}).truth(2, {60, 50});
  EXPECT_NEAR(turned.x, -10, 1e-9);
  EXPECT_NEAR(turned.y, 10, 1e-9);

  // Under uniaxial tension the strain beside a hole is three times that far from it.
  const Specimen plate({.width = 101, .height = 101, .stretch = {1e-5, -3e-6}, .hole_radius = 10});
  EXPECT_NEAR(plate.truth(1, {50.01, 60}).x / 0.01, 3e-5, 1e-8);
}

TEST(SynthTruth, EveryAllowedMotionIsInverted) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> any(-1, 1);
  for (int trial = 0; trial < 2000; ++trial) {
    const synth::Deformation map =
        synth::deformation_at({.shift = {50 * any(random), 50 * any(random)},
                               .stretch = {0.06 * any(random), 0.06 * any(random)},
                               .shear = any(random),
                               .rotation = 4 * any(random),
                               .sine = {2 * any(random), 2 * any(random)},
                               .hole_radius = 30,
                               .crack_opening = 9},
                              1);
    const Point point{255 + 60 * any(random), 255 + 60 * any(random)};
    const Point moved = map.destination(point);
    const Point back = map.origin(moved.x, moved.y).point;
    ASSERT_LT(std::hypot(back.x - point.x, back.y - point.y), 2e-6);
  }
}

TEST(SynthOptionsCheck, RefusesWhatCannotBeRendered) {
  for (const SynthOptions& options :
       {SynthOptions{.width = 0}, SynthOptions{.width = 1 << 16, .height = 1 << 16},
        SynthOptions{.frames = 0}, SynthOptions{.type = SampleType::int8},
        SynthOptions{.noise = kNan}, SynthOptions{.frames = 3, .stretch = {-0.5, 0}},
        SynthOptions{.sine = {20, 0}}}) {
    EXPECT_THROW(check(options), OptionError);
  }
}

}  // namespace
}  // namespace tiepoint
