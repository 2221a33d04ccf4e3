#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include <numbers>
#include <sstream>

#include "support/data.h"
#include "tiepoint/io.h"
#include "track/test_support.h"

namespace tiepoint {
namespace {

using test::Score;

class Accuracy : public test::TrackTest {
 protected:
  static Score score_files(const std::string& reference, const std::string& frame,
                           const TrackOptions& options, const test::Truth& truth) {
    Tracker tracker = tracker_for(read_image(test::data_folder() / "dic" / reference), options);
    const Score score(tracker.track(read_image(test::data_folder() / "dic" / frame)), truth);
    RecordProperty(frame + " " + std::string(name(options.method)), std::to_string(score.rms));
    EXPECT_GE(score.share_ok(), 0.995) << frame;
    return score;
  }

  // The rows of a text file that hold only numbers.
  static std::vector<std::vector<double>> read_numbers(const std::string& name) {
    std::ifstream file(test::data_folder() / "dic" / name);
    std::vector<std::vector<double>> rows;
    for (std::string line; std::getline(file, line);) {
      std::ranges::replace(line, ',', ' ');
      std::istringstream fields(line);
      std::vector<double> row;
      for (double value = 0; fields >> value;) row.push_back(value);
      if (!row.empty()) rows.push_back(row);
    }
    return rows;
  }
};

TEST_P(Accuracy, Sample3Shifts) {
  TIEPOINT_NEEDS_DATA();
  for (const std::string tenths : {"2", "5", "8"}) {
    const double shift = std::stod(tenths) / 10;
    const std::string frame =
        fmt::format("sample3_shift/Sample3-00{0} X0.{0}0 Y0.{0}0 N2 C0 R0.tif", tenths);
    const Score score = score_files("sample3_shift/Sample3 Reference.tif", frame, {},
                                    test::shifted_by(shift, shift));
    EXPECT_LE(score.rms, 0.0060) << shift;
  }
}

TEST_P(Accuracy, Sample9RotationWithoutASeed) {
  TIEPOINT_NEEDS_DATA();
  const double c = std::cos(std::numbers::pi / 18);
  const double s = std::sin(std::numbers::pi / 18);
  const Score score =
      score_files("sample9_rotation/Sample9 Reference.tif", "sample9_rotation/Sample9-10.tif",
                  {.roi = Roi{{60, 60}, {450, 450}}}, [=](Point p) {
                    return Point{(p.x - 256) * (c - 1) + (p.y - 256) * s,
                                 (p.y - 256) * (c - 1) - (p.x - 256) * s};
                  });
  EXPECT_LE(score.rms, 0.0075);
}

TEST_P(Accuracy, Sample14Sine) {
  TIEPOINT_NEEDS_DATA();
  const auto command = read_numbers("sample14_sine/command.csv");
  const Score score =
      score_files("sample14_sine/Sample14 Reference.tif", "sample14_sine/Sample14 L5 Amp0.1b.tif",
                  {.roi = Roi{{50, 50}, {1990, 530}}},
                  [&](Point p) { return Point{command.at(std::lround(p.x)).at(5), 0}; });
  EXPECT_LE(score.rms, 0.0190);
}

TEST_P(Accuracy, Star2) {
  TIEPOINT_NEEDS_DATA();
  for (const auto& [method, limit] :
       {std::pair{TrackMethod::affine, 0.049}, {TrackMethod::quadratic, 0.0136}}) {
    const Score score = score_files(
        "star2/DIC_Challenge_Wave_Reference_Noisy.tif",
        "star2/DIC_Challenge_Wave_Deformed_Noisy.tif", {.method = method}, [](Point p) {
          const double v = 0.5 * std::cos(2 * std::numbers::pi * (p.y - 250) / (10 + 0.07 * p.x));
          return p.x < 1000 ? test::kNoTruth : Point{0, v};
        });
    EXPECT_LE(score.rms, limit) << name(method);
  }
}

// DICe's interpolation leaves an error of about 0.016 sin(2 pi u) px on this fine speckle, and ours
// about 0.007, so most of the difference is that one term. Here it is fitted and taken out.
TEST_P(Accuracy, Sample12AgreesWithDiceButForItsPixelLocking) {
  TIEPOINT_NEEDS_DATA();
  for (const std::string frame : {"02", "11"}) {
    std::vector<Point> points;
    std::vector<Point> dice;
    for (const auto& row : read_numbers("sample12_open_hole/DICe_solution_" + frame + ".txt")) {
      points.push_back({row.at(0), row.at(1)});
      dice.push_back({row.at(2), row.at(3)});
    }
    const std::filesystem::path folder = test::data_folder() / "dic/sample12_open_hole";
    Tracker tracker =
        tracker_for(read_image(folder / "oht_cfrp_00.tiff"), {.subset = 27, .points = points});
    const FrameTracks& tracks = tracker.track(read_image(folder / ("oht_cfrp_" + frame + ".tiff")));
    double dd = 0, ds = 0, ss = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
      for (const auto& [ours, theirs] :
           {std::pair{tracks.u[i], dice[i].x}, {tracks.v[i], dice[i].y}}) {
        const double locking = std::sin(2 * std::numbers::pi * ours);
        dd += square(theirs - ours);
        ds += (theirs - ours) * locking;
        ss += square(locking);
      }
    }
    ASSERT_EQ(points.size(), 230);
    EXPECT_LE(std::sqrt((dd - ds * ds / ss) / 230), 0.008) << frame;
    EXPECT_NEAR(ds / ss, 0.009, 0.004) << frame;
    RecordProperty("sample12 " + frame, std::to_string(std::sqrt((dd - ds * ds / ss) / 230)));
  }
}

TEST_P(Accuracy, CleanSpeckleHasNoBiasAtAnyFraction) {
  const Specimen specimen(
      {.width = 160, .height = 160, .type = SampleType::float32, .shift = {0.1, -0.1}});
  Tracker tracker = tracker_for(specimen.render(0));
  for (int frame = 1; frame <= 10; ++frame) {
    const Score score(tracker.track(specimen.render(frame)), test::everywhere(specimen, frame));
    EXPECT_EQ(score.ok, score.points);
    EXPECT_LT(std::hypot(score.bias.x, score.bias.y), 0.001) << frame;
    RecordProperty("bias " + std::to_string(frame),
                   std::to_string(std::hypot(score.bias.x, score.bias.y)));
  }
}

TEST_P(Accuracy, SigmaAgreesWithTheScatter) {
  for (const TrackMethod method : {TrackMethod::affine, TrackMethod::quadratic, TrackMethod::ncc}) {
    for (const auto& [noise, subset] : {std::pair{2.0, 31}, {6.0, 21}, {6.0, 45}, {20.0, 31}}) {
      const Score score =
          score_pair({.width = 400, .height = 400, .noise = noise, .shift = {1.3, -0.6}},
                     {.method = method, .subset = subset, .step = subset / 2});
      EXPECT_GT(score.share_ok(), 0.98) << name(method) << " " << noise;
      EXPECT_NEAR(score.sigma / (score.rms / std::numbers::sqrt2), 1, 0.3)
          << name(method) << " " << noise << " " << subset;
    }
  }
}

TEST_P(Accuracy, HeavyNoiseIsNoWorseThanWithNcc) {
  const SynthOptions synth{.noise = 26, .shift = {2.3, -1.7}};
  const Score affine = score_pair(synth);
  const Score ncc = score_pair(synth, {.method = TrackMethod::ncc});
  EXPECT_GE(affine.share_ok(), 0.995);
  EXPECT_EQ(affine.wrong, 0);
  EXPECT_LE(affine.rms, ncc.rms);
  RecordProperty("affine and ncc", std::to_string(affine.rms) + " " + std::to_string(ncc.rms));
}

TEST_P(Accuracy, FractionalPointsGetTheMotionOfTheirOwnPlace) {
  std::vector<Point> points(40);
  for (int i = 0; i < 40; ++i) points[i] = {60 + 3.37 * i, 190 - 2.91 * i};
  for (const TrackMethod method : {TrackMethod::affine, TrackMethod::quadratic}) {
    const Score score = score_pair({.width = 256, .height = 256, .stretch = {0.05, -0.04}},
                                   {.method = method, .points = points});
    EXPECT_EQ(score.ok, 40);
    EXPECT_LT(score.rms, 0.003);
  }
}

TIEPOINT_TEST_ON(all_backends, Accuracy);

}  // namespace
}  // namespace tiepoint
