#include "image/convert.h"

#include <cmath>
#include <numeric>

#include "support/backends.h"
#include "tiepoint/error.h"

namespace tiepoint {
namespace {

class Convert : public test::BackendTest {
 protected:
  std::vector<float> grey(const ImageView& image) {
    const Buffer<float> out(context(), static_cast<std::size_t>(image.width) * image.height);
    ImageLoader loader(context());
    to_grey(context(), loader.load(image), {out.data(), image.width, image.height, image.width});
    return download(context(), out.data(), out.size());
  }
};

TEST_P(Convert, AnyLayoutGivesTheSamePixels) {
  std::vector<std::int16_t> samples(1200);
  std::iota(samples.begin(), samples.end(), -600);
  const std::vector<std::pair<int, int>> steps = {{1, 20},  {1, 40}, {2, 40},   {-1, 40},
                                                  {1, -40}, {30, 1}, {-30, -2}, {1, 0}};
  for (const auto& [across, down] : steps) {
    ImageView view = ImageView::packed(&samples[600], 20, 7);
    view.pixel_stride = std::ptrdiff_t{2} * across;
    view.row_stride = std::ptrdiff_t{2} * down;
    const std::vector<float> values = grey(view);
    for (int i = 0; i < 140; ++i) {
      ASSERT_EQ(values[i], i % 20 * across + i / 20 * down) << across << " " << down;
    }
  }
}

TEST_P(Convert, ColourBecomesLuma) {
  const std::vector<std::uint8_t> rgb = {200, 0, 0, 0, 200, 0, 0, 0, 200, 77, 77, 77};
  const std::vector<float> values = grey(ImageView::packed(rgb.data(), 4, 1, 3));
  EXPECT_NEAR(values[0], 59.8, 1e-4);
  EXPECT_NEAR(values[1], 117.4, 1e-4);
  EXPECT_NEAR(values[2], 22.8, 1e-4);
  EXPECT_EQ(values[3], 77);
}

TEST_P(Convert, InvalidPixelsBecomeNan) {
  const std::vector<float> floats = {kInfinity, -kInfinity, kNan, -9999.9F, 0};
  ImageView view = ImageView::packed(floats.data(), 5, 1);
  view.invalid.add(-9999.9);
  const std::vector<float> values = grey(view);
  for (int i = 0; i < 4; ++i) EXPECT_TRUE(std::isnan(values[i])) << i;
  EXPECT_EQ(values[4], 0);

  const std::vector<std::uint32_t> counts = {UINT32_MAX, UINT32_MAX - 1};
  EXPECT_TRUE(std::isnan(grey(ImageView::packed(counts.data(), 2, 1))[0]));
  EXPECT_FALSE(std::isnan(grey(ImageView::packed(counts.data(), 2, 1))[1]));
}

TEST_P(Convert, RefusesAnEmptyImage) { EXPECT_THROW(grey(ImageView{}), InputError); }

TIEPOINT_TEST_ON(all_backends, Convert);

}  // namespace
}  // namespace tiepoint
