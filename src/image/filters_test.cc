#include <cmath>
#include <random>

#include "image/convert.h"
#include "image/pyramid.h"
#include "image/spline.h"
#include "support/backends.h"

namespace tiepoint {
namespace {

class Filters : public test::BackendTest {
 protected:
  PlaneBuffer<float> upload_plane(const std::vector<float>& pixels, int width, int height) {
    PlaneBuffer<float> grey(context(), width, height);
    ImageLoader loader(context());
    to_grey(context(), loader.load(ImageView::packed(pixels.data(), width, height)), grey.plane());
    context().synchronize();
    return grey;
  }

  // The interpolated values at every pixel centre plus `offset` in x and y.
  std::vector<float> resample(const std::vector<float>& pixels, int width, int height,
                              float offset) {
    const PlaneBuffer<float> spline(context(), width, height, kSplineBorder);
    const PlaneBuffer<float> grey = upload_plane(pixels, width, height);
    to_spline(context(), grey.plane(), spline.plane());
    const int stride = spline.plane().stride;
    const auto c = download(context(), &spline.plane().at(-2, -2),
                            static_cast<std::size_t>(stride) * (height + 4));
    std::vector<float> values(pixels.size());
    for (int i = 0; i < width * height; ++i) {
      values[i] = spline_at(&c[(i / width + 2) * stride + i % width + 2], stride, offset, offset);
    }
    return values;
  }

  static std::vector<float> noise(int count) {
    std::mt19937 random(count);
    std::vector<float> pixels(count);
    for (float& pixel : pixels) pixel = static_cast<float>(random() % 256);
    return pixels;
  }
};

constexpr std::pair<int, int> kSizes[] = {{1, 1}, {3, 2}, {9, 70}, {353, 20}, {1031, 9}};

TEST_P(Filters, SplinePassesThroughThePixels) {
  for (const auto& [width, height] : kSizes) {
    const auto pixels = noise(width * height);
    const auto values = resample(pixels, width, height, 0);
    for (int i = 0; i < width * height; ++i) ASSERT_NEAR(values[i], pixels[i], 0.1) << width;
  }
}

TEST_P(Filters, SplineFollowsAWaveBetweenPixels) {
  const auto wave = [](double x, double y) { return 100 * std::sin(0.7 * x + 0.4 * y); };
  std::vector<float> pixels;
  for (int y = 0; y < 40; ++y) {
    for (int x = 0; x < 40; ++x) pixels.push_back(static_cast<float>(wave(x, y)));
  }
  const auto values = resample(pixels, 40, 40, 0.3F);
  for (int x = 10; x < 30; ++x) EXPECT_NEAR(values[20 * 40 + x], wave(x + 0.3, 20.3), 0.03);
}

TEST_P(Filters, NanReachesOnlyItsOwnTapsAndPrefilter) {
  auto pixels = noise(2500);
  const auto clean = resample(pixels, 50, 50, 0.5F);
  pixels[25 * 50 + 25] = kNan;
  const auto values = resample(pixels, 50, 50, 0.5F);
  for (int i = 0; i < 2500; ++i) {
    const double distance =
        std::max(std::abs(i % 50 - 24.5), std::abs(std::floor(i / 50.0) - 24.5));
    ASSERT_EQ(std::isnan(values[i]), distance < 2) << i;
    if (distance > 2 + kPrefilterRadius) {
      ASSERT_EQ(values[i], clean[i]) << i;
    }
  }
}

TEST_P(Filters, PyramidIsTheBinomialMeanOfValidPixels) {
  for (const auto& [width, height] : kSizes) {
    auto pixels = noise(width * height);
    if (width > 3) pixels[width + 4] = kNan;
    const PlaneBuffer<float> grey = upload_plane(pixels, width, height);
    Pyramid pyramid(context(), width, height, 1);
    pyramid.build(grey.plane());
    const Plane<const float> half = pyramid.level(1);
    for (int y = 0; y < half.height; ++y) {
      const auto row = download(context(), half.row(y), half.width);
      for (int x = 0; x < half.width; ++x) {
        ASSERT_NEAR(row[x], binomial_at({pixels.data(), width, height, width}, 2 * x, 2 * y), 1e-3);
      }
    }
  }
}

TIEPOINT_TEST_ON(all_backends, Filters);

}  // namespace
}  // namespace tiepoint
