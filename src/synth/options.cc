#include "synth/options.h"

#include <array>
#include <numbers>

#include "core/fail.h"

namespace tiepoint {
namespace {

constexpr std::array<std::string_view, 2> kPatternNames = {"speckle", "dots"};

// Far more than any image or sample holds, and small enough for exact arithmetic on positions.
constexpr double kMaxPixels = 1e6;
constexpr double kMaxSample = 1e30;

void check_range(std::string_view option, double value, double lowest, double highest) {
  if (!(value >= lowest && value <= highest)) {
    fail<OptionError>("{} is {}; it must be from {} to {}", option, value, lowest, highest);
  }
}

void check_size(std::string_view option, Point value, double largest) {
  check_range(option, value.x, -largest, largest);
  check_range(option, value.y, -largest, largest);
}

void check_surface(const SynthOptions& options) {
  visit(options.type, [&]<class T>(T) {
    check_range("level", options.level,
                std::max<double>(std::numeric_limits<T>::lowest(), -kMaxSample),
                std::min<double>(std::numeric_limits<T>::max(), kMaxSample));
  });
  check_range("contrast", options.contrast, 0, kMaxSample);
  check_range("noise", options.noise, 0, kMaxSample);
  check_range("speckle_size", options.speckle_size, 0.5, kMaxPixels);
  if (options.pattern == SynthPattern::dots) {
    check_range("dot_pitch", options.dot_pitch, 2 * options.speckle_size, kMaxPixels);
  }
}

void check_motion(const SynthOptions& options) {
  check_size("shift", options.shift, kMaxPixels);
  check_size("stretch", options.stretch, 100);
  check_range("shear", options.shear, -100, 100);
  check_range("rotation", options.rotation, -1000, 1000);
  check_size("sine", options.sine, kMaxPixels);
  check_range("wavelength", options.wavelength, 2, kMaxPixels);
  check_range("hole_radius", options.hole_radius, 0, kMaxPixels);
  check_range("crack_opening", options.crack_opening, 0, kMaxPixels);
  if (options.crack_tip) {
    check_range("crack_tip's x", options.crack_tip->x, 1, kMaxPixels);
    check_size("crack_tip", *options.crack_tip, kMaxPixels);
  }
  synth::deformation_at(options, options.frames - 1);
}

}  // namespace

SynthPattern parse_synth_pattern(std::string_view text) {
  return parse_choice<SynthPattern>("pattern", text, kPatternNames);
}

std::string_view name(SynthPattern pattern) {
  return kPatternNames.at(static_cast<std::size_t>(pattern));
}

SampleType parse_sample_type(std::string_view text) {
  std::array<std::string_view, static_cast<std::size_t>(SampleType::float64) + 1> names;
  for (std::size_t i = 0; i < names.size(); ++i) names.at(i) = name(static_cast<SampleType>(i));
  return parse_choice<SampleType>("type", text, names);
}

void check(const SynthOptions& options) {
  check_range("width", options.width, 1, kMaxImageSide);
  check_range(
      "height", options.height, 1,
      static_cast<int>(std::min<std::int64_t>(kMaxImageSide, kMaxImagePixels / options.width)));
  if (options.frames < 1) fail<OptionError>("frames is {}; it must be 1 or more", options.frames);
  check_surface(options);
  check_motion(options);
}

synth::Deformation synth::deformation_at(const SynthOptions& options, int frame) {
  if (frame < 0) fail<OptionError>("frame is {}; frames count from 0", frame);
  const auto scaled = [frame](Point amount) { return Point{frame * amount.x, frame * amount.y}; };
  Deformation map;
  map.centre = {(options.width - 1) / 2.0, (options.height - 1) / 2.0};
  map.shift = scaled(options.shift);
  map.stretch = scaled(options.stretch);
  map.sine = scaled(options.sine);
  map.wavenumber = 2 * std::numbers::pi / options.wavelength;
  map.hole_radius = options.hole_radius;
  map.crack_tip = options.crack_tip.value_or(Point{std::max(map.centre.x, 1.0), map.centre.y});
  map.crack_opening = frame * options.crack_opening;

  const double sx = 1 + map.stretch.x;
  const double sy = 1 + map.stretch.y;
  if (constexpr double kThinnest = 0.01; std::min(sx, sy) < kThinnest) {
    fail<OptionError>("stretch reaches {:.3g} in frame {}; it must stay above {}",
                      std::min(sx, sy) - 1, frame, kThinnest - 1);
  }
  const double shear = frame * options.shear;
  const double cosine = std::cos(frame * options.rotation);
  const double sine = std::sin(frame * options.rotation);
  map.linear = {cosine * sx, cosine * shear - sine * sy, sine * sx, sine * shear + cosine * sy};
  const double area = sx * sy;
  map.inverse = {map.linear.yy / area, -map.linear.xy / area, -map.linear.yx / area,
                 map.linear.xx / area};

  // The gradient of the hole's field stays under three times the sum of the strains.
  const double hole_slope =
      options.hole_radius > 0 ? 3 * (std::abs(map.stretch.x) + std::abs(map.stretch.y)) : 0;
  const double slope = hole_slope + map.wavenumber * std::hypot(map.sine.x, map.sine.y);
  if (slope > kMaxSlope) {
    fail<OptionError>(
        "the sine, or the stretch around the hole, gives local strains up to {:.3g} in frame {}; "
        "the limit is {}",
        slope, frame, kMaxSlope);
  }
  map.bends = slope > 0;
  return map;
}

}  // namespace tiepoint
