// The memory that a very large image takes, for the tests of any detector.
#pragma once

#include <sys/resource.h>

#include <iostream>

#include "features/download.h"
#include "features/extractor.h"
#include "features/test_images.h"
#include "image/convert.h"

namespace tiepoint::test {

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

inline std::size_t peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * std::size_t{1024};
}

template <class Options>
Features extract(const Context& context, const Image& image, const Options& options) {
  ImageLoader loader(context);
  const auto extractor = make_extractor(context, image.width(), image.height(), options);
  extractor->detect(loader.load(image));
  extractor->retire();
  FeatureDownloader downloader(context, descriptor_kind(options));
  return Features::copy_of(downloader.download(extractor->features(), extractor->count()));
}

template <class Options>
void expect_108_megapixels_under_4gb(const Context& context, const Options& options,
                                     std::size_t least_keypoints) {
  constexpr int kLargeWidth = 12000, kLargeHeight = 9000, kPeriod = 512;
  const Image tile = texture(kPeriod, kPeriod);
  const Image image = image_of<std::uint16_t>(kLargeWidth, kLargeHeight, [&](int x, int y) {
    return 257 * pixel(tile, x % kPeriod, y % kPeriod);
  });
  const MeteredContext metered(context);
  const Features features = extract(metered, image, options);
  const std::size_t count = features.keypoints.size();

  // The host's memory counts only once it is touched.
  const std::size_t bytes = metered.is_cuda() ? metered.peak_bytes() : peak_resident_bytes();
  std::cout << count << " keypoints in " << bytes / 1000000 << " MB\n";
  EXPECT_LT(bytes, 4e9);
  EXPECT_GT(count, least_keypoints);
  EXPECT_TRUE(is_in_order(features));

  // A keypoint of the tile is still right at the far corner.
  const Features small = extract(context, tile, options);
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

}  // namespace tiepoint::test
