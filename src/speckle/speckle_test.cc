#include "tiepoint/speckle.h"

#include <gmock/gmock.h>

#include <cmath>

#include "support/backends.h"
#include "tiepoint/error.h"
#include "tiepoint/mask.h"
#include "tiepoint/synth.h"

namespace tiepoint {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class SpeckleTest : public test::BackendTest {
 protected:
  static SpeckleReport assess(const SynthOptions& synth, SpeckleOptions options = {}) {
    options.device = device();
    return assess_speckle(*Specimen(synth).frames(), options);
  }
};

TEST_P(SpeckleTest, FindsTheSizeAndContrastThatWereMade) {
  for (const double size : {2.0, 3.0, 6.0, 14.0}) {
    const SpeckleReport report = assess({.frames = 1, .contrast = 25, .speckle_size = size});
    EXPECT_NEAR(report.speckle_size, size, 0.06 * size);
    EXPECT_NEAR(report.contrast, 25, 1.5);
    EXPECT_NEAR(report.subset, 7 * size, 0.5 * size + 1);
    EXPECT_LT(report.saturated, 1e-4);
    EXPECT_TRUE(std::isnan(report.displacement_noise));
  }
  EXPECT_THROW(assess({.contrast = 0}), InputError);
}

TEST_P(SpeckleTest, CountsClippedPixelsWithinTheMask) {
  const SpeckleReport bright = assess({.frames = 1, .level = 214.5});  // One sigma below the top.
  EXPECT_NEAR(bright.saturated, 0.159, 0.015);
  EXPECT_THAT(bright.notes, ElementsAre(HasSubstr("saturated")));

  // A plain hole is no part of the pattern, and dilutes the share only if it is not masked.
  const SynthOptions holed{.frames = 1, .level = 214.5, .hole_radius = 150};
  const Outline hole{{{255.5, 255.5}}, 151, true};
  EXPECT_NEAR(assess(holed).speckle_size, bright.speckle_size, 0.2);
  EXPECT_NEAR(assess(holed).saturated, 0.73 * 0.159, 0.015);
  EXPECT_NEAR(assess(holed, {.mask = draw_mask({&hole, 1}, {512, 512})}).saturated, 0.159, 0.015);
}

TEST_P(SpeckleTest, TheNoiseFloorIsThatOfTheory) {
  // sqrt(2) noise / sqrt(sum of squared gradients), whose mean is 2 (contrast / size)^2.
  const SpeckleReport still = assess({.noise = 2}, {.subset = 31, .step = 31});
  const double expected = 2 * 3.0 / (40 * 31);
  EXPECT_NEAR(still.displacement_noise, expected, 0.2 * expected);
  // The slope of a plane through 5 x 5 independent points; at the border there are fewer.
  const double slope = still.displacement_noise / (31 * std::sqrt(50));
  EXPECT_NEAR(still.strain_noise, 1.3 * slope, 0.3 * slope);
  EXPECT_THAT(still.notes, ElementsAre());

  const SpeckleReport noisy = assess({.noise = 6});
  EXPECT_GT(noisy.subset, 35);
  EXPECT_NEAR(noisy.displacement_noise, 0.01, 0.003);

  const SpeckleReport moved = assess({.width = 128, .height = 128, .shift = {3, 0}});
  EXPECT_TRUE(std::isnan(moved.strain_noise));
  EXPECT_THAT(moved.notes, ElementsAre(HasSubstr("has moved by 3.0 px")));
}

TIEPOINT_TEST_ON(all_devices, SpeckleTest);

}  // namespace
}  // namespace tiepoint
