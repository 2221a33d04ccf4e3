// Frames that must get a status instead of a wrong transform.
#include "align/test_scenes.h"
#include "tiepoint/error.h"

namespace tiepoint {
namespace {

class AlignStatus : public test::AlignTest {
 protected:
  // A square grid of dots, less any holes.
  Image lattice(double period, const Transform& moved, const Image& holes = {}) {
    const Transform back = moved.inverse();
    const Image dimming = holes.empty() ? drawn([](int, int) { return 0; }) : shot(holes, moved, 0);
    return drawn([&](int x, int y) {
      const Point p = back({1.0 * x, 1.0 * y});
      const double turn = 2 * std::numbers::pi / period;
      return std::exp(std::cos(turn * p.x) + std::cos(turn * p.y)) * (1 - at(dimming, x, y)) +
             0.1 * gaussian();
    });
  }
};

TEST_P(AlignStatus, UnrelatedFramesAreWeak) {
  for (const double sigma : {1.5, 6.0, 20.0}) {
    for (const Model model : {Model::translation, Model::rigid, Model::homography}) {
      const Alignment found =
          aligner(shot(world(sigma), {}), {.model = model}).align(shot(world(sigma), {}));
      EXPECT_EQ(found.status, Status::weak) << sigma << " " << name(model);
      EXPECT_TRUE(std::isnan(found.transform.h[2]) && std::isnan(found.rms));
    }
  }
}

TEST_P(AlignStatus, OneSpotIsNotTakenForAnother) {
  const Image spots = shot(world(2, 0.02), {}, 0.02);
  const Image others = shot(world(2, 0.02), {}, 0.02);
  for (int i = 0; i < 30; ++i) {
    const ImageView first = spots.view().crop(i % 6 * 30, i / 6 * 30, 64, 64);
    const ImageView second = others.view().crop(i % 6 * 30, i / 6 * 30, 64, 64);
    EXPECT_NE(aligner(first).align(second).status, Status::ok) << i;
  }
}

TEST_P(AlignStatus, AnAffineMapNeedsMoreThanThreeSpots) {
  const auto spots = [&](const std::vector<Point>& centres, const Transform& moved) {
    return drawn([&](int x, int y) {
      double value = 0.02 * gaussian();
      for (const Point centre : centres) {
        value += std::exp(-squared_distance(moved(centre), {1.0 * x, 1.0 * y}) / 50);
      }
      return value;
    });
  };
  std::vector<Point> centres = {{50, 40}, {170, 70}, {90, 150}};
  const Image others = spots({{52, 41}, {170, 72}, {93, 149}}, {});
  EXPECT_EQ(aligner(spots(centres, {}), {.model = Model::affine}).align(others).status,
            Status::weak);
  const Transform truth = motion(3, -2);
  EXPECT_LT(error(aligner(spots(centres, {})).align(spots(centres, truth)), truth), 0.2);
  centres.push_back({180, 160});
  Aligner plan = aligner(spots(centres, {}), {.model = Model::affine});
  EXPECT_LT(error(plan.align(spots(centres, truth)), truth), 0.2);
}

TEST_P(AlignStatus, AModelThatLeavesMuchOfTheFrameFarOffIsWeak) {
  const Image scene = world(9);
  const Image first = shot(scene, {});
  const Transform zoomed = motion(3, 2, 0, 1.09);
  EXPECT_EQ(aligner(first).align(shot(scene, zoomed)).status, Status::weak);
  EXPECT_LT(error(aligner(first, {.model = Model::similarity}).align(shot(scene, zoomed)), zoomed),
            0.1);
  // A model that is nearly enough still gives its best.
  const Transform turned = motion(3, 2, 1);
  EXPECT_LT(error(aligner(first, {.model = Model::translation}).align(shot(scene, turned)), turned),
            4);
}

TEST_P(AlignStatus, ASharedCaptionOrShadingDoesNotRelateFrames) {
  const Image caption = world(1.5);
  const auto captioned = [&] {
    const Image scene = world(2);
    return drawn([&](int x, int y) { return y > 160 ? 3 * at(caption, x, y) : at(scene, x, y); });
  };
  EXPECT_EQ(aligner(captioned()).align(captioned()).status, Status::weak);
  const auto shaded = [&] {
    const Image scene = world(2);
    return drawn([&](int x, int y) {
      return (50 + at(scene, x, y)) * std::exp(-(square(x - 90) + square(y - 99)) / 2e4);
    });
  };
  EXPECT_EQ(aligner(shaded()).align(shaded()).status, Status::weak);
}

TEST_P(AlignStatus, StrongShadingIsNotTakenForAStillScene) {
  const Image scene = world(1.5);
  const Image shading = world(8);
  const auto frame = [&](const Transform& moved) {
    const Image faint = shot(scene, moved);
    return drawn([&](int x, int y) { return at(faint, x, y) + 6 * at(shading, x, y); });
  };
  const Alignment found = aligner(frame({})).align(frame(motion(9, -7)));
  EXPECT_TRUE(found.status == Status::ambiguous || error(found, motion(9, -7)) < 0.5);
}

TEST_P(AlignStatus, AlignmentResumesAfterBadFrames) {
  const Image scene = world(2);
  const Image blank = drawn([](int, int) { return 7.1; });
  Aligner plan = aligner(blank);
  EXPECT_EQ(plan.latest().status, Status::flat);
  EXPECT_EQ(plan.align(shot(scene, {})).transform, Transform{});
  EXPECT_EQ(plan.align(blank).status, Status::flat);
  EXPECT_EQ(plan.align(drawn([](int, int) { return kNan; })).status, Status::invalid);
  EXPECT_EQ(plan.align(drawn([&](int, int) { return gaussian(); })).status, Status::weak);
  EXPECT_EQ(plan.skip().status, Status::unreadable);
  EXPECT_LT(error(plan.align(shot(scene, motion(4, 2))), motion(4, 2)), 0.006);
  EXPECT_EQ(plan.latest().frame, 6);
  EXPECT_THROW(plan.align(scene), InputError);
}

TEST_P(AlignStatus, TinyImagesAreFlat) {
  const Image scene = world(1);
  for (const auto& [width, height] : {std::pair{1, 1}, {300, 2}, {9, 15}}) {
    const ImageView tiny = scene.view().crop(0, 0, width, height);
    Image aligned;
    EXPECT_EQ(aligner(tiny).align(tiny, aligned).status, Status::flat);
    EXPECT_EQ(aligned.width(), width);
  }
}

TEST_P(AlignStatus, MaxShiftIsALimit) {
  const Image scene = world(2);
  Aligner plan = aligner(shot(scene, {}), {.max_shift = 10});
  EXPECT_EQ(plan.align(shot(scene, motion(9, 0))).status, Status::ok);
  EXPECT_EQ(plan.align(shot(scene, motion(-9, 0))).status, Status::ok);
  EXPECT_EQ(plan.align(shot(scene, motion(-9, 6))).status, Status::edge);
  EXPECT_THROW(aligner(scene, {.max_shift = 0}), OptionError);
}

TEST_P(AlignStatus, ALatticeIsFollowedByContinuity) {
  for (const double period : {5.3, 12.0, 27.0}) {
    Aligner plan = aligner(lattice(period, {}));
    for (int i = 1; i <= 6; ++i) {
      const Transform truth = motion(0.2 * period * i, -0.1 * period * i, 0.1 * i);
      EXPECT_LT(error(plan.align(lattice(period, truth)), truth), 0.03) << period << " " << i;
    }
  }
}

TEST_P(AlignStatus, HalfAPeriodAndStripesAreAmbiguous) {
  EXPECT_EQ(aligner(lattice(12, {})).align(lattice(12, motion(6, 0))).status, Status::ambiguous);
  const auto stripes = [&](double u) {
    return drawn(
        [&](int x, int y) { return std::sin(0.5 * (x - u) + 0.15 * y) + 0.2 * gaussian(); });
  };
  EXPECT_EQ(aligner(stripes(0)).align(stripes(1)).status, Status::ambiguous);
}

TEST_P(AlignStatus, DefectsSettleALatticesMotion) {
  const Image holes = world(4, 0.008);
  Aligner plan = aligner(lattice(10, {}, holes));
  for (const Transform& truth : {motion(23, -11, 0.5), motion(-14, 27)}) {
    EXPECT_LT(error(plan.align(lattice(10, truth, holes)), truth), 0.02);
  }
}

TIEPOINT_TEST_ON(all_devices, AlignStatus);

}  // namespace
}  // namespace tiepoint
