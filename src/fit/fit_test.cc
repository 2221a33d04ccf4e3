#include "tiepoint/fit.h"

#include <cmath>
#include <random>

#include "fit/minimal.h"
#include "support/backends.h"
#include "tiepoint/error.h"

namespace tiepoint {
namespace {

constexpr std::array kModels = {Model::translation, Model::rigid, Model::similarity, Model::affine,
                                Model::homography};

class Fitting : public test::BackendTest {
 protected:
  double uniform(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  Point anywhere() { return {uniform(0, 1000), uniform(0, 800)}; }

  Transform random_transform(Model model) {
    const auto amount = [&](Model least, double most) {
      return model >= least ? uniform(-most, most) : 0;
    };
    const double angle = amount(Model::rigid, 3);
    const double scale = std::exp(amount(Model::similarity, 0.7));
    const double c = scale * std::cos(angle);
    const double s = scale * std::sin(angle);
    return Transform{{c, -s, uniform(-99, 99), s, c, uniform(-99, 99), 0, 0, 1}} *
           Transform{{1 + amount(Model::affine, 0.3), amount(Model::affine, 0.3), 0, 0, 1, 0,
                      amount(Model::homography, 3e-4), amount(Model::homography, 3e-4), 1}};
  }

  // The inliers come first.
  std::vector<PointPair> pairs_of(const Transform& truth, int inliers, int outliers, double noise) {
    std::normal_distribution<double> normal;
    std::vector<PointPair> pairs;
    for (int i = 0; i < inliers + outliers; ++i) {
      const Point from = anywhere();
      const Point to = truth(i < inliers ? from : anywhere());
      pairs.push_back({from, {to.x + noise * normal(random_), to.y + noise * normal(random_)}});
    }
    return pairs;
  }

  static Fit run(const std::vector<PointPair>& pairs, Model model) {
    return fit(pairs, {.model = model, .device = device()});
  }

  static double error(const Transform& found, const Transform& truth) {
    double worst = 0;
    for (const Point p : {Point{100, 100}, Point{900, 100}, Point{100, 700}, Point{900, 700}}) {
      worst = std::max(worst, std::sqrt(squared_distance(found(p), truth(p))));
    }
    return worst;
  }

 private:
  std::mt19937 random_{7};  // NOLINT(*-msc*): tests repeat
};

TEST_P(Fitting, FindsEveryModelAmongOutliers) {
  for (const Model model : kModels) {
    for (int trial = 0; trial < 4; ++trial) {
      const Transform truth = random_transform(model);
      const Fit found = run(pairs_of(truth, 300, 900, 0.5), model);
      ASSERT_EQ(found.status, Status::ok) << name(model);
      EXPECT_LT(error(found.transform, truth), 0.35) << name(model);
      EXPECT_NEAR(found.rms, 0.5 * std::sqrt(2), 0.08);
      EXPECT_EQ(std::count(found.inlier.begin(), found.inlier.begin() + 300, 1), 300);
      EXPECT_EQ(std::count(found.inlier.begin(), found.inlier.end(), 1), found.inliers);
      EXPECT_LT(found.inliers, 304);
    }
  }
}

TEST_P(Fitting, TheFewestPairsGiveTheExactModel) {
  for (const Model model : kModels) {
    const Transform truth = random_transform(model);
    std::vector<PointPair> pairs = pairs_of(truth, sample_size(model), 0, 0);
    const Fit found = run(pairs, model);
    ASSERT_EQ(found.status, Status::ok) << name(model);
    EXPECT_LT(error(found.transform, truth), 1e-6) << name(model);
    pairs.pop_back();
    EXPECT_EQ(run(pairs, model).status, Status::weak);
  }
}

TEST_P(Fitting, ARigidFitToScaledPointsStaysRigid) {
  const auto h =
      run(pairs_of({{1.002, 0, 5, 0, 1.002, 0, 0, 0, 1}}, 50, 0, 0.1), Model::rigid).transform.h;
  EXPECT_NEAR(std::hypot(h[0], h[3]), 1, 1e-12);
  EXPECT_NEAR(h[0], h[4], 1e-12);
  EXPECT_EQ(h[6], 0);
}

TEST_P(Fitting, ANearbySecondMotionDoesNotPull) {
  std::vector<PointPair> pairs = pairs_of(Transform::shift(1.5, 0), 300, 0, 0.1);
  for (const PointPair& still : pairs_of({}, 120, 0, 0.1)) pairs.push_back(still);
  EXPECT_LT(error(run(pairs, Model::rigid).transform, Transform::shift(1.5, 0)), 0.03);
}

TEST_P(Fitting, UnrelatedPointsAreWeak) {
  for (const Model model : kModels) {
    for (const int count : {6, 30, 500}) {
      const Fit found = run(pairs_of({}, 0, count, 0), model);
      EXPECT_EQ(found.status, Status::weak) << name(model) << " " << count;
      EXPECT_TRUE(std::isnan(found.transform.h[0]) && std::isnan(found.rms));
      EXPECT_EQ(found.inlier, std::vector<std::uint8_t>(count, 0));
    }
  }
}

TEST_P(Fitting, CollapsedAndCollinearModelsAreRefused) {
  std::vector<PointPair> to_one_place = pairs_of({}, 0, 20, 0);
  std::vector<PointPair> onto_a_line;
  std::vector<PointPair> along_a_line;
  for (int i = 0; i < 60; ++i) {
    const Point p = anywhere();
    to_one_place.push_back({p, {500 + uniform(-1, 1), 400 + uniform(-1, 1)}});
    onto_a_line.push_back({p, {p.x, p.y / 100}});
    along_a_line.push_back({{p.x, p.x}, {p.x + 5, p.x + uniform(-0.5, 0.5)}});
  }
  for (const Model model : {Model::affine, Model::homography}) {
    EXPECT_EQ(run(to_one_place, model).status, Status::weak);
    EXPECT_EQ(run(onto_a_line, model).status, Status::weak);
    EXPECT_EQ(run(along_a_line, model).status, Status::weak);
  }
  EXPECT_EQ(run(to_one_place, Model::similarity).status, Status::weak);
  EXPECT_EQ(run(along_a_line, Model::rigid).status, Status::ok);
}

TEST_P(Fitting, LostPointsAreOutliers) {
  const Transform truth = random_transform(Model::affine);
  std::vector<PointPair> pairs = pairs_of(truth, 20, 0, 0);
  pairs[3].to.x = kNan;
  pairs[7].from.y = kInfinity;
  const Fit found = run(pairs, Model::affine);
  EXPECT_EQ(found.inliers, 18);
  EXPECT_LT(error(found.transform, truth), 1e-6);
}

TEST_P(Fitting, ThreadsDoNotChangeTheResult) {
  const auto pairs = pairs_of(random_transform(Model::homography), 1000, 3000, 1);
  FitOptions options{.model = Model::homography, .device = device()};
  options.device.threads = 1;
  const Fit alone = fit(pairs, options);
  options.device.threads = 3;
  EXPECT_EQ(fit(pairs, options).transform, alone.transform);
}

TEST_P(Fitting, RefusesBadOptions) {
  EXPECT_THROW(fit({}, {.threshold = 0}), OptionError);
  EXPECT_THROW(fit({}, {.max_iterations = 0}), OptionError);
  EXPECT_THROW(parse_model("euclidean"), OptionError);
}

TIEPOINT_TEST_ON(all_backends, Fitting);

}  // namespace
}  // namespace tiepoint
