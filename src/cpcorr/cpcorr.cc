#include "tiepoint/cpcorr.h"

#include "core/fail.h"
#include "cpcorr/adjuster.h"
#include "image/convert.h"
#include "tiepoint/track.h"

namespace tiepoint {
namespace {

constexpr int kMaxDecimals = 4;

void check_inside(std::string_view which, std::span<const Point> points, const ImageView& image) {
  check(image);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto [x, y] = points[i];
    if (x >= 0.5 && y >= 0.5 && x <= image.width + 0.5 && y <= image.height + 0.5) continue;
    fail<InputError>(
        "{} point {} is ({}, {}), outside the {}x{} image, whose first pixel is (1, 1)", which, i,
        x, y, image.width, image.height);
  }
}

}  // namespace

void check(const CpcorrOptions& options) {
  if (options.corrsize < kMinSubset / 2 || options.corrsize > kMaxSubset / 2) {
    fail<OptionError>("corrsize is {}; it must be from {} to {}", options.corrsize, kMinSubset / 2,
                      kMaxSubset / 2);
  }
  if (options.decimals < 0 || options.decimals > kMaxDecimals) {
    fail<OptionError>("decimals is {}; it must be from 0 to {}", options.decimals, kMaxDecimals);
  }
}

std::vector<ControlPoint> cpcorr(std::span<const Point> moving_points,
                                 std::span<const Point> fixed_points, const ImageView& moving,
                                 const ImageView& fixed, const CpcorrOptions& options) {
  check(options);
  if (moving_points.size() != fixed_points.size() || moving_points.size() > kMaxPoints) {
    fail<InputError>("there are {} moving and {} fixed points; they must be pairs, at most {}",
                     moving_points.size(), fixed_points.size(), kMaxPoints);
  }
  check_inside("moving", moving_points, moving);
  check_inside("fixed", fixed_points, fixed);
  if (moving_points.empty()) return {};

  constexpr double kSecondsPerScore = 1e-8;
  const int count = static_cast<int>(moving_points.size());
  const double seconds =
      kSecondsPerScore * count * square(control_points::Sizes{options.corrsize}.surface());
  const bool on_gpu = moving.memory == Memory::cuda || fixed.memory == Memory::cuda;
  const auto context = Context::create(on_gpu ? options.device : resolve(options.device, seconds));
  ImageLoader loader(*context);
  const auto grey_of = [&](const ImageView& image) {
    control_points::ScriptGrey grey(*context, image.width, image.height);
    grey.set(loader.load(image));
    context->synchronize();
    return grey;
  };
  control_points::Adjuster adjuster(*context, options, count);
  const std::span<const ControlPoint> points =
      adjuster.adjust(moving_points, fixed_points, grey_of(moving), grey_of(fixed));
  return {points.begin(), points.end()};
}

}  // namespace tiepoint
