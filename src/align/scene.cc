#include "align/scene.h"

#include <algorithm>
#include <cmath>

#include "align/mend.h"
#include "core/fail.h"
#include "core/for_each.h"
#include "fit/minimal.h"
#include "image/convert.h"
#include "image/sample.h"

namespace tiepoint::alignment {
namespace {

// Whether each pixel of the mask counts, in rows of this stride.
std::vector<std::uint8_t> counted_pixels(const Image& mask, std::size_t stride) {
  std::vector<std::uint8_t> counted(stride * mask.height());
  visit(mask.type(), [&]<class T>(T) {
    for (int y = 0; y < mask.height(); ++y) {
      for (int x = 0; x < mask.width(); ++x) {
        counted[y * stride + x] = std::abs(grey_at<T>(mask, x, y)) > 0 ? 1 : 0;
      }
    }
  });
  return counted;
}

Window bounding_box(const std::vector<std::uint8_t>& counted, std::size_t stride) {
  int left = kMaxImageSide;
  int top = kMaxImageSide;
  int right = -1;
  int bottom = -1;
  for (std::size_t y = 0; y < counted.size() / stride; ++y) {
    for (std::size_t x = 0; x < stride; ++x) {
      if (counted[y * stride + x] == 0) continue;
      left = std::min(left, static_cast<int>(x));
      right = std::max(right, static_cast<int>(x));
      top = std::min(top, static_cast<int>(y));
      bottom = static_cast<int>(y);
    }
  }
  if (right < 0) fail<InputError>("the mask is zero everywhere, so no pixel counts");
  return {left, top, right - left + 1, bottom - top + 1};
}

}  // namespace

double Field::gap(const Transform& a, const Transform& b) const {
  double farthest = 0;
  for (const double x : {0, window.width}) {
    for (const double y : {0, window.height}) {
      farthest = std::max(squared_distance(a({x, y}), b({x, y})), farthest);
    }
  }
  return std::sqrt(farthest);
}

double Field::distance(const Transform& a, const Transform& b) const {
  return std::sqrt(squared_distance(a(centre()), b(centre())));
}

Transform at_level(const Transform& map, int level) {
  Transform scaled = map;
  for (const int shift : {2, 5}) scaled.h.at(shift) = std::ldexp(map.h.at(shift), -level);
  for (const int tilt : {6, 7}) scaled.h.at(tilt) = std::ldexp(map.h.at(tilt), level);
  return scaled;
}

SceneMaker::SceneMaker(const Context& context, const Plane<float>& spare, const Image& mask)
    : context_(&context), field_{{0, 0, spare.width, spare.height}}, raw_(spare) {
  if (!mask.empty()) {
    if (mask.width() != spare.width || mask.height() != spare.height) {
      fail<InputError>("the mask is {}x{} but the frames are {}x{}", mask.width(), mask.height(),
                       spare.width, spare.height);
    }
    if (mask.view().memory != Memory::host) fail<InputError>("the mask must be in host memory");
    std::vector<std::uint8_t> counted = counted_pixels(mask, spare.stride);
    const Window& box = field_.window = bounding_box(counted, spare.stride);
    counted.resize(static_cast<std::size_t>(box.top + box.height - 1) * spare.stride + box.left +
                   box.width);
    counted.erase(counted.begin(),
                  counted.begin() + std::ptrdiff_t{box.top} * spare.stride + box.left);
    mask_ = upload(context, counted);
    raw_ = {spare.data, box.width, box.height, spare.stride};
  }
  constexpr int kLeastPixels = 80 * 80;
  constexpr int kLeastSide = 32;
  const auto is_large_enough = [&](int level) {
    return field_.width(level) * field_.height(level) >= kLeastPixels &&
           std::min(field_.width(level), field_.height(level)) >= kLeastSide;
  };
  while (is_large_enough(field_.coarse + 1)) ++field_.coarse;
}

void SceneMaker::make(const ImageView& frame, Scene& scene) const {
  const Context& context = *context_;
  const Window& box = field_.window;
  to_grey(context, frame.crop(box.left, box.top, box.width, box.height), raw_);
  for_each(context, static_cast<int>(mask_.size()), ApplyMask{mask_.data(), raw_.data}, 1 << 16);
  TIEPOINT_KERNELS(context, mend_cpu, mend_cuda)(context, raw_, scene.grey_.plane());
  scene.pyramid_.build(scene.grey_.plane());
}

}  // namespace tiepoint::alignment
