#include "tiepoint/plot.h"

#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <numeric>

#include "plot/figure.h"
#include "tiepoint/error.h"

namespace tiepoint {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

// CIE L*, which is independent of the space in which the scale is built.
double lightness(const Colour& colour) {
  const auto linear = [](double v) {
    return v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4);
  };
  return 116 * std::cbrt(0.2126 * linear(colour.red) + 0.7152 * linear(colour.green) +
                         0.0722 * linear(colour.blue)) -
         16;
}

TEST(ColourScale, BrightensEvenly) {
  const double mean_step = (lightness(scale_colour(1)) - lightness(scale_colour(0))) / 15;
  EXPECT_GT(mean_step, 4);
  for (int i = 0; i < 15; ++i) {
    const double step = lightness(scale_colour((i + 1) / 15.0)) - lightness(scale_colour(i / 15.0));
    EXPECT_NEAR(step, mean_step, 0.2 * mean_step) << i;
  }
}

TEST(ColourScale, SpansAllValuesButStrays) {
  std::vector<float> values(500);
  std::iota(values.begin(), values.end(), 0);
  EXPECT_THAT(robust_range(values), FieldsAre(0, 499, false, false));
  values.insert(values.end(), {1e6F, NAN, INFINITY});
  EXPECT_THAT(robust_range(values), FieldsAre(0, 499, false, true));
  EXPECT_THAT(robust_range(std::vector{0.0F}), FieldsAre(-1, 1, false, false));
}

TEST(Ticks, AreRoundNumbers) {
  const auto label = [](const char* text) { return testing::Field(&Tick::label, text); };
  EXPECT_THAT(
      round_ticks(-0.013, 0.031, 5),
      ElementsAre(label("-0.01"), label("0.00"), label("0.01"), label("0.02"), label("0.03")));
  EXPECT_THAT(round_ticks(-0.5, 1039.5, 3), ElementsAre(label("0"), label("500"), label("1000")));
}

TEST(FieldPlot, ShowsEachValueAtItsPointAndLostPointsInRed) {
  const Image black(SampleType::uint8, 60, 40);
  std::memset(black.row(0), 0, black.size_bytes());
  const Figure layout({&black.view(), 1}, "", true);
  for (const GridShape grid : {GridShape{2, 2}, GridShape{}}) {
    const Field field{{{10, 10}, {30, 10}, {10, 30}, {30, 30}}, {0, 1, 4, NAN}, grid};
    const Image picture = plot_field(black, field);
    const std::array expected = {scale_colour(0), scale_colour(0.25), scale_colour(1), kLostColour};
    for (int i = 0; i < 4; ++i) {
      const Point place = layout.axes().at(field.points[i]);
      const std::uint8_t* rgb =
          picture.row<std::uint8_t>(static_cast<int>(place.y)) + 3 * static_cast<int>(place.x);
      // The background shows through a grid's cells.
      EXPECT_NEAR(rgb[0], 255 * expected[i].red, 20) << i;
      EXPECT_NEAR(rgb[1], 255 * expected[i].green, 20) << i;
      EXPECT_NEAR(rgb[2], 255 * expected[i].blue, 20) << i;
    }
  }
  EXPECT_THROW(plot_field(black, {.points = {{1, 1}}}), InputError);
}

}  // namespace
}  // namespace tiepoint
