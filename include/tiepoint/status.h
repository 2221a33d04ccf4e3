#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tiepoint {

// How far a result can be trusted. Unless it is `ok`, measured values are NaN.
// Result files store these numbers, so a new status goes at the end.
enum class Status : std::uint8_t {
  ok,
  flat,        // There is no texture to match.
  invalid,     // Masked or invalid pixels are in the way.
  edge,        // The match left the image or the search range.
  weak,        // The best match is too poor to be told from chance.
  ambiguous,   // Another match is as good.
  diverged,    // The refinement did not settle.
  unreadable,  // The frame's file could not be read.
  cut,         // Block motion alone: the scene changes between the two frames.
};

inline constexpr std::array<std::string_view, 9> kStatusNames = {
    "ok", "flat", "invalid", "edge", "weak", "ambiguous", "diverged", "unreadable", "cut"};

constexpr std::string_view name(Status status) {
  return kStatusNames.at(static_cast<std::size_t>(status));
}

}  // namespace tiepoint
