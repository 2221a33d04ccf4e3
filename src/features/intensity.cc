#include "features/intensity.h"

#include <algorithm>
#include <vector>

#include "core/fail.h"
#include "core/for_each.h"
#include "core/team.h"
#include "image/convert.h"
#include "image/sample.h"

namespace tiepoint {

IntensityScaler::IntensityScaler(const Context& context, int width, int height,
                                 const FeatureOptions& options)
    : context_(&context),
      width_(width),
      height_(height),
      fixed_range_(options.range.has_value()),
      spans_(context, kSampledSpans + ChooseRange::kScratchSpans) {
  const auto [low, high] = options.range.value_or(IntensityRange{0, 1});
  range_ = upload(context, std::vector<Span>{{static_cast<float>(low), static_cast<float>(high)}});
  set_mask(options.mask);
}

void IntensityScaler::set_mask(const Image& mask) {
  if (mask.empty()) {
    mask_ = {.width = width_, .height = height_};
    return;
  }
  if (mask.width() != width_ || mask.height() != height_) {
    fail<InputError>("the mask is {}x{} but the image is {}x{}", mask.width(), mask.height(),
                     width_, height_);
  }
  if (mask.view().memory != Memory::host) fail<InputError>("the mask must be in host memory");

  std::vector<std::uint8_t> bytes(static_cast<std::size_t>(width_) * height_);
  const Plane<std::uint8_t> counts{bytes.data(), width_, height_, width_};
  int left = width_, top = height_, right = 0, bottom = 0;
  visit(mask.type(), [&]<class T>(T) {
    for (int y = 0; y < height_; ++y) {
      for (int x = 0; x < width_; ++x) {
        if (!(std::abs(grey_at<T>(mask, x, y)) > 0)) continue;
        counts.at(x, y) = 1;
        left = std::min(left, x);
        right = std::max(right, x + 1);
        top = std::min(top, y);
        bottom = y + 1;
      }
    }
  });
  context_->synchronize();
  mask_bytes_ = upload(*context_, bytes);
  mask_ = {{mask_bytes_.data(), width_, height_, width_},
           left,
           top,
           std::max(right - left, 0),
           std::max(bottom - top, 0)};
}

void IntensityScaler::read(const ImageView& image, const Plane<float>& grey) const {
  if (image.width != width_ || image.height != height_) {
    fail<InputError>("the image is {}x{} but the detector was built for {}x{}", image.width,
                     image.height, width_, height_);
  }
  to_grey(*context_, image, grey);
}

void IntensityScaler::scale(const Plane<const float>& grey, const Plane<float>& scaled) const {
  const Context& context = *context_;
  const MaskedGrey masked{grey, mask_};
  if (!fixed_range_) {
    for_each(context, kSampledSpans, SampleSpan{masked, spans_.data()}, 128);
    for_each_team(context, 1,
                  ChooseRange{spans_.data(), spans_.data() + kSampledSpans, range_.data()});
  }
  const auto scale_pixels = TIEPOINT_KERNELS(context, scale_pixels_cpu, scale_pixels_cuda);
  scale_pixels(context, {masked, range_.data()}, scaled);
}

}  // namespace tiepoint
