#include "tiepoint/cpcorr.h"

#include <algorithm>
#include <cmath>

#include "support/backends.h"
#include "support/data.h"
#include "table/script_files.h"
#include "tiepoint/io.h"
#include "tiepoint/script_files.h"
#include "tiepoint/synth.h"

namespace tiepoint {
namespace {

class CpcorrTest : public test::BackendTest {};

TEST_P(CpcorrTest, EveryPointEqualsMatlabs) {
  TIEPOINT_NEEDS_DATA();
  const std::filesystem::path folder = test::data_folder() / "dic/matlab_cpcorr_shear";
  const std::vector<Point> points = read_grid(folder / "grid_x.dat");
  const auto valid = read_valid(folder / "validx.dat", points.size());
  ASSERT_EQ(points.size(), 650);
  Tracker tracker(
      read_image(folder / "inum0000.tif"),
      {.method = TrackMethod::cpcorr, .subset = 11, .points = points, .device = device()});
  for (const int frame : {1, 2}) {
    const FrameTracks& tracks =
        tracker.track(read_image(folder / ("inum000" + std::to_string(frame) + ".tif")));
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Point anchor{std::round(points[i].x + 1), std::round(points[i].y + 1)};
      const Point guess = frame == 1 ? anchor : valid[i][0];
      const bool ok = tracks.status[i] == Status::ok;
      EXPECT_NEAR(ok ? anchor.x + tracks.u[i] : std::round(guess.x), valid[i][frame - 1].x, 1e-6);
      EXPECT_NEAR(ok ? anchor.y + tracks.v[i] : std::round(guess.y), valid[i][frame - 1].y, 1e-6);
    }
    EXPECT_EQ(tracks.status[1], frame == 1 ? Status::weak : Status::edge);
  }
}

TEST_P(CpcorrTest, FindsAShiftInManyBatchesAndForEverySampleType) {
  std::vector<Point> points(5000);
  for (int i = 0; i < 5000; ++i) points[i] = {40.25 + i % 170, 40.0 + i % 173};
  for (const SampleType type : {SampleType::uint8, SampleType::uint16, SampleType::float32}) {
    const Specimen specimen({.width = 256, .height = 256, .type = type, .shift = {2.3, -1.6}});
    const bool all = type == SampleType::uint16;
    const std::span some = std::span(points).first(all ? points.size() : 100);
    const auto found = cpcorr(some, some, specimen.render(1), specimen.render(0),
                              {.corrsize = all ? 15 : 10, .decimals = 3, .device = device()});
    for (std::size_t i = 0; i < some.size(); ++i) {
      ASSERT_NEAR(found[i].position.x, some[i].x + 2.3, 0.2) << i;
      ASSERT_NEAR(found[i].position.y, some[i].y - 1.6, 0.2) << i;
    }
  }
}

TEST_P(CpcorrTest, ARejectedPointIsUnchangedAndSaysWhy) {
  const Specimen specimen({.width = 200, .height = 64, .type = SampleType::float32});
  const Image fixed = specimen.render(0);
  const Image moving = Image::copy_of(fixed);
  for (int y = 20; y < 40; ++y) std::fill_n(moving.row<float>(y) + 20, 20, 7.0F);
  moving.row<float>(30)[60] = kNan;
  fixed.row<float>(22)[98] = kInfinity;
  const std::vector<Point> guesses = {{30.2, 30}, {60, 30},  {90, 30}, {5.4, 30},
                                      {150, 11},  {135, 30}, {172, 31}};
  const std::vector<Point> anchors = {{30, 30},    {60, 30},  {90, 30}, {30, 30},
                                      {150, 10.4}, {130, 30}, {170, 30}};
  const auto found = cpcorr(guesses, anchors, moving, fixed, {.device = device()});
  const std::array wanted = {Status::flat, Status::invalid, Status::invalid,
                             Status::edge, Status::edge,    Status::edge};
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    EXPECT_EQ(found[i].status, wanted.at(i)) << i;
    EXPECT_EQ(found[i].position.x, guesses[i].x);
    EXPECT_TRUE(std::isnan(found[i].zncc));
  }
  EXPECT_NEAR(found.back().position.x, 170, 0.21);
}

TIEPOINT_TEST_ON(all_backends, CpcorrTest);

}  // namespace
}  // namespace tiepoint
