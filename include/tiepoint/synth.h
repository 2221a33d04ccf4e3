// A patterned specimen under known motion. Every pixel is the pattern's formula evaluated at the
// exact place that moved there, so no interpolation error enters the frames.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "tiepoint/device.h"
#include "tiepoint/frames.h"
#include "tiepoint/geometry.h"
#include "tiepoint/image.h"

namespace tiepoint {

enum class SynthPattern : std::uint8_t {
  speckle,  // White noise blurred by a Gaussian. It goes on beyond the image, without repeating.
  dots,     // Identical dark dots on a square lattice through (0, 0).
};

SynthPattern parse_synth_pattern(std::string_view text);
std::string_view name(SynthPattern pattern);
// Reads "uint8", "float32" and so on.
SampleType parse_sample_type(std::string_view text);

// Motion is given for each frame: frame k has k times every amount, so frame 0 is at rest.
struct SynthOptions {
  int width = 512;
  int height = 512;
  // The length of the series that Specimen::frames gives.
  int frames = 2;
  // Integer samples are rounded and clamped to their range.
  SampleType type = SampleType::uint8;

  SynthPattern pattern = SynthPattern::speckle;
  // The speckle's mean and standard deviation. Dots span level - 2 contrast to level + 2 contrast.
  double level = 128;
  double contrast = 40;
  // The diameter of a spot or dot in pixels, taken as twice its Gaussian sigma.
  double speckle_size = 3;
  // The distance between dots.
  double dot_pitch = 12;
  // The standard deviation of Gaussian noise, which is independent for each pixel and frame.
  double noise = 0;
  // Picks the speckle and the noise.
  std::uint64_t seed = 1;

  // In pixels.
  Point shift;
  // Engineering strain along x and y. This, shear and rotation leave the image's centre in place.
  Point stretch;
  // du/dy.
  double shear = 0;
  // In radians, from +x towards +y.
  double rotation = 0;
  // The amplitudes of u and v in a wave along x: sine * sin(2 pi x / wavelength).
  Point sine;
  double wavelength = 128;

  // A hole at the centre, around which the stretch concentrates as in an elastic plate.
  double hole_radius = 0;
  // A level crack runs from the left edge to this tip; without one, to the image's centre.
  std::optional<Point> crack_tip;
  // The gap between its faces at x = 0, in pixels. It closes as a parabola towards the tip.
  double crack_opening = 0;

  Device device;
};

// Throws OptionError for an option that is out of range.
void check(const SynthOptions& options);

// Copies share their state, and any thread may use them.
class Specimen {
 public:
  explicit Specimen(const SynthOptions& options);

  // Any frame from 0 on, even past options().frames. Only a GPU can leave it in its own memory.
  [[nodiscard]] Image render(int frame, Memory where = Memory::host) const;
  // The exact displacement (u, v) in that frame of what lies at `point` in frame 0. NaN in the
  // hole.
  [[nodiscard]] Point truth(int frame, Point point) const;
  // The series from frame 0.
  [[nodiscard]] std::unique_ptr<FrameSource> frames() const;

  [[nodiscard]] const SynthOptions& options() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace tiepoint
