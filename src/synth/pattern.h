// The specimen's surface at any real position, and the camera's noise.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "core/portable.h"
#include "tiepoint/geometry.h"

namespace tiepoint::synth {

// Bits that look random for any sequence of keys: the output stage of SplitMix64.
TIEPOINT_HD std::uint64_t hash(std::uint64_t key) {
  key = (key + 1) * 0x9e3779b97f4a7c15U;
  key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9U;
  key = (key ^ (key >> 27)) * 0x94d049bb133111ebU;
  return key ^ (key >> 31);
}

// A standard normal number for each key, by the Box-Muller transform.
TIEPOINT_HD float normal(std::uint64_t key) {
  constexpr float kUnit = 0x1p-24F;
  const std::uint64_t bits = hash(key);
  const float radius = static_cast<float>(static_cast<int>(bits >> 40) + 1) * kUnit;
  const float turn = static_cast<float>(static_cast<int>(bits & 0xffffffU)) * kUnit;
  return std::sqrt(-2 * std::log(radius)) * std::cos(2 * std::numbers::pi_v<float> * turn);
}

// Gaussian spots with normal amplitudes on a square lattice, scaled to unit variance. The lattice
// is fine enough for the sum to be a blurred white noise whose variance is even to 1%, and the
// 8 x 8 spots around a point leave out only those that weigh under 4e-6.
//
// Each row of the lattice reads one table of amplitudes from a random place of its own. That covers
// the whole plane with little memory, and no patch of it repeats within a table's length.
struct Speckle {
  static constexpr int kTaps = 8;
  static constexpr double kPitchInSigmas = 1.25;
  static constexpr int kTableSize = 1 << 17;

  // kTableSize amplitudes, then the first kTaps again.
  const float* amplitudes;
  // kTableSize places in them.
  const std::uint32_t* row_starts;
  double cells_per_pixel;
  // The weight of each tap for a point in the middle of a cell.
  std::array<float, kTaps> taps;

  // A spot that is d cells away weighs exp(-kDecay d^2).
  static constexpr float kDecay = kPitchInSigmas * kPitchInSigmas / 2;

  TIEPOINT_HD float operator()(Point point) const {
    const double x = point.x * cells_per_pixel;
    const double y = point.y * cells_per_pixel;
    const auto column = static_cast<std::uint32_t>(static_cast<std::int64_t>(std::floor(x)));
    const auto row = static_cast<std::uint32_t>(static_cast<std::int64_t>(std::floor(y)));
    const auto tx = static_cast<float>(x - std::floor(x) - 0.5);
    const auto ty = static_cast<float>(y - std::floor(y) - 0.5);

    // Tap k is k - 3.5 - t cells away, so its weight is taps[k] exp(2 kDecay t)^k times a factor
    // that all share. Horner's rule applies the powers.
    const float ratio_x = std::exp(2 * kDecay * tx);
    const float ratio_y = std::exp(2 * kDecay * ty);
    std::array<float, kTaps> columns{};
    for (int j = kTaps - 1; j >= 0; --j) {
      const float* spots = amplitudes + (row_starts[(row + j) % kTableSize] + column) % kTableSize;
      for (int i = 0; i < kTaps; ++i) columns[i] = columns[i] * ratio_y + taps[j] * spots[i];
    }
    float sum = 0;
    for (int i = kTaps - 1; i >= 0; --i) sum = sum * ratio_x + taps[i] * columns[i];
    return sum * std::exp(-kDecay * (tx * (tx + kTaps - 1) + ty * (ty + kTaps - 1)));
  }
};

// Dark Gaussian dots on a square lattice: -2 at a dot's centre and 2 far from any.
struct Dots {
  double pitch;
  double sigma;

  TIEPOINT_HD float operator()(Point point) const {
    return 2 - 4 * profile(point.x) * profile(point.y);
  }

 private:
  // The two dots on either side. The pitch is at least 4 sigma, so the next weigh under 4e-4.
  [[nodiscard]] TIEPOINT_HD float profile(double position) const {
    const double past = position - pitch * std::floor(position / pitch);
    return std::exp(static_cast<float>(-square(past / sigma) / 2)) +
           std::exp(static_cast<float>(-square((pitch - past) / sigma) / 2));
  }
};

}  // namespace tiepoint::synth
