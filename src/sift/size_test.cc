// The memory that a very large image takes.
#include <sys/resource.h>

#include "image/convert.h"
#include "sift/extractor.h"
#include "sift/test_images.h"

namespace tiepoint::test {
namespace {

// Another context, with a count of the most memory that it held at once.
class MeteredContext final : public Context {
 public:
  explicit MeteredContext(const Context& real) : Context(real.device()), real_(&real) {}

  [[nodiscard]] std::size_t peak_bytes() const { return peak_; }

  [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes, Memory where) const override {
    const std::shared_ptr<void> memory = real_->allocate(bytes, where);
    peak_ = std::max(peak_, held_ += bytes);
    return {memory.get(), [this, memory, bytes](void*) { held_ -= bytes; }};
  }
  [[nodiscard]] CUstream_st* stream() const override { return real_->stream(); }
  void copy_rows(const RowCopy& rows) const override { real_->copy_rows(rows); }
  void copy(void* to, const void* from, std::size_t bytes) const override {
    real_->copy(to, from, bytes);
  }
  void fill(void* to, int byte, std::size_t bytes) const override { real_->fill(to, byte, bytes); }
  void synchronize() const override { real_->synchronize(); }

 private:
  const Context* real_;
  mutable std::size_t held_ = 0;
  mutable std::size_t peak_ = 0;
};

std::size_t peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * std::size_t{1024};
}

using SiftSize = SiftTest;

TEST_P(SiftSize, AnImageOf108MegapixelsTakesUnder4Gb) {
  constexpr int kWidth = 12000, kHeight = 9000, kPeriod = 512;
  const Image tile = texture(kPeriod, kPeriod);
  const Image image = image_of<std::uint16_t>(
      kWidth, kHeight, [&](int x, int y) { return pixel(tile, x % kPeriod, y % kPeriod); });
  const MeteredContext metered(context());
  ImageLoader loader(metered);
  SiftExtractor extractor(metered, kWidth, kHeight, options);
  do {
    extractor.detect(loader.load(image));
    metered.synchronize();
  } while (extractor.grow_if_overflowed());
  extractor.retire();
  const std::size_t count = extractor.count();
  const Features features{download(metered, extractor.features().keypoints, count), 128,
                          download(metered, extractor.features().descriptors, count * 128)};

  // The host's memory counts only once it is touched.
  const std::size_t bytes = metered.is_cuda() ? metered.peak_bytes() : peak_resident_bytes();
  std::cout << count << " keypoints in " << bytes / 1000000 << " MB\n";
  EXPECT_LT(bytes, 4e9);
  EXPECT_GT(count, 1500000U);
  EXPECT_TRUE(is_in_order(features));

  // A keypoint of the tile is still right at the far corner.
  const Features small = sift(tile, options);
  const auto inner = std::ranges::find_if(small.keypoints, [](const Keypoint& k) {
    return std::hypot(k.x - 256, k.y - 256) < 100 && k.scale < 3;
  });
  Keypoint far = *inner;
  far.x += 22 * kPeriod;
  far.y += 16 * kPeriod;
  const int found = find_near(features, far, 0.01);
  ASSERT_GE(found, 0);
  EXPECT_GT(cosine(small, inner - small.keypoints.begin(), features, found), 0.999);
}

TIEPOINT_TEST_ON(all_devices, SiftSize);

}  // namespace
}  // namespace tiepoint::test
