// One pixel of a synthetic frame.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "synth/deformation.h"
#include "synth/pattern.h"
#include "tiepoint/synth.h"

namespace tiepoint::synth {

// The nearest sample that is a measurement.
template <class T>
TIEPOINT_HD T quantise(double value) {
  if constexpr (std::is_integral_v<T>) {
    constexpr double kLowest = std::numeric_limits<T>::lowest();
    constexpr double kHighest = std::numeric_limits<T>::max() - std::is_same_v<T, std::uint32_t>;
    value = value < kLowest ? kLowest : value;
    value = std::rint(value > kHighest ? kHighest : value);
  }
  return static_cast<T>(value);
}

struct RenderPixel {
  // What shows through a hole or a crack, in units of the contrast.
  static constexpr float kBackground = -3;

  Deformation deformation;
  SynthPattern pattern;
  Speckle speckle;
  Dots dots;
  double level, contrast, noise;
  std::uint64_t noise_key;
  int width;
  SampleType type;
  void* samples;

  TIEPOINT_HD void operator()(int index) const {
    const int y = index / width;
    const auto [point, coverage] = deformation.origin(index - y * width, y);
    const float surface = pattern == SynthPattern::speckle ? speckle(point) : dots(point);
    double value = level + contrast * (coverage * surface + (1 - coverage) * kBackground);
    if (noise > 0) value += noise * normal(noise_key + index);
    visit(type, [&]<class T>(T) { static_cast<T*>(samples)[index] = quantise<T>(value); });
  }
};

}  // namespace tiepoint::synth
