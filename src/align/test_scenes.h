// Frames with known motion, for the tests of alignment.
#pragma once

#include <cmath>
#include <numbers>
#include <random>

#include "fit/minimal.h"
#include "support/backends.h"
#include "tiepoint/align.h"

namespace tiepoint::test {

class AlignTest : public BackendTest {
 protected:
  static constexpr int kWidth = 224;
  static constexpr int kHeight = 192;
  // A world is larger than a frame by this much on every side.
  static constexpr int kMargin = 120;

  // A turn about the frame's centre, and then a shift.
  static Transform motion(double u, double v, double degrees = 0, double scale = 1) {
    const double c = scale * std::cos(degrees * std::numbers::pi / 180);
    const double s = scale * std::sin(degrees * std::numbers::pi / 180);
    return Transform::shift(kWidth / 2.0 + u, kHeight / 2.0 + v) *
           Transform{{c, -s, 0, s, c, 0, 0, 0, 1}} *
           Transform::shift(-kWidth / 2.0, -kHeight / 2.0);
  }

  template <class Value>
  static Image drawn(const Value& value, int width = kWidth, int height = kHeight) {
    Image image(SampleType::float32, width, height);
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) image.row<float>(y)[x] = static_cast<float>(value(x, y));
    }
    return image;
  }

  static double at(const Image& image, int x, int y) { return image.row<float>(y)[x]; }

  // Gaussian spots of this sigma. At a density of 1 they overlap, with a contrast of about 1.
  Image world(double sigma, double density = 1) {
    const int width = kWidth + 2 * kMargin;
    const int height = kHeight + 2 * kMargin;
    Image image = drawn([](int, int) { return 0; }, width, height);
    const int reach = static_cast<int>(4 * sigma) + 1;
    std::uniform_real_distribution<double> unit;
    for (int spot = 0; spot < density * width * height / (3 * sigma * sigma); ++spot) {
      const Point centre{unit(random_) * width, unit(random_) * height};
      const auto [column, row] = std::pair{static_cast<int>(centre.x), static_cast<int>(centre.y)};
      const auto bell = [&](double gap) {
        return static_cast<float>(std::exp(-square(gap / sigma) / 2));
      };
      std::vector<float> along;
      for (int x = column - reach; x <= column + reach; ++x) along.push_back(bell(x - centre.x));
      for (int y = std::max(row - reach, 0); y < std::min(row + reach + 1, height); ++y) {
        const float across = bell(y - centre.y);
        for (int x = std::max(column - reach, 0); x < std::min(column + reach + 1, width); ++x) {
          image.row<float>(y)[x] += across * along[x - column + reach];
        }
      }
    }
    return image;
  }

  // What a camera sees of the world after it has moved.
  Image shot(const Image& scene, const Transform& moved, double noise = 0.03) {
    const Image clean =
        warp(scene, Transform::shift(kMargin, kMargin) * moved.inverse(),
             {.fill = 0, .device = {Device::Kind::cpu}}, Window{0, 0, kWidth, kHeight});
    return drawn([&](int x, int y) { return at(clean, x, y) + noise * gaussian(); });
  }

  double gaussian() { return normal_(random_); }

  static Aligner aligner(const ImageView& reference, AlignOptions options = {}) {
    options.device = device();
    return Aligner(reference, options);
  }

  // The largest error at a corner; infinite for a frame without a result.
  static double error(const Alignment& found, const Transform& truth) {
    if (found.status != Status::ok) return kInfinity;
    double worst = 0;
    for (const Point p :
         {Point{0, 0}, Point{kWidth, 0}, Point{0, kHeight}, Point{kWidth, kHeight}}) {
      worst = std::max(worst, std::sqrt(squared_distance(found.transform(p), truth(p))));
    }
    return worst;
  }

 private:
  std::mt19937 random_{11};  // NOLINT(*-msc*): tests repeat
  std::normal_distribution<double> normal_;
};

}  // namespace tiepoint::test
