// Strain from the displacements of tracked points. docs/strain.md gives the method.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "tiepoint/device.h"
#include "tiepoint/geometry.h"
#include "tiepoint/image.h"
#include "tiepoint/status.h"
#include "tiepoint/track.h"

namespace tiepoint {

// What a length that grows by the factor s is said to strain by. All are in the reference's axes,
// and zero under any rigid motion.
enum class StrainMeasure : std::uint8_t {
  green_lagrange,  // (s^2 - 1) / 2
  engineering,     // s - 1
  hencky,          // ln s
};

StrainMeasure parse_strain_measure(std::string_view text);
std::string_view name(StrainMeasure measure);

// An extensometer between two places of the reference, which need not be tracked points.
struct Gauge {
  Point from;
  Point to;
};

inline constexpr int kMaxStrainWindow = 63;

struct StrainOptions {
  StrainMeasure measure = StrainMeasure::green_lagrange;
  // The side, in grid points, of the square that is fitted around each point. Odd. Scattered points
  // take as many of their nearest neighbours.
  int window = 5;
  std::vector<Gauge> gauges;
  // The specimen in the reference, in host memory. No fit reaches across a zero. Empty for all.
  Image mask;
  Device device;
};

// Throws OptionError for an option that is out of range whatever the points.
void check(const StrainOptions& options);

// du/dx, du/dy, dv/dx and dv/dy.
struct alignas(16) DisplacementGradient {
  float ux, uy, vx, vy;
};

struct GaugeReading {
  double length = 0;  // In pixels.
  double strain = 0;
  Status status = Status::ok;
};

// One frame's results, a value for each point. The arrays are in host memory and belong to the
// meter.
struct FrameStrains {
  int frame = 0;
  // exy is the tensor's shear, half the change of a right angle.
  std::span<const float> exx, eyy, exy;
  // The principal strains, e1 >= e2.
  std::span<const float> e1, e2;
  // The equivalent strain, with the third principal strain taken as -(e1 + e2).
  std::span<const float> von_mises;
  std::span<const DisplacementGradient> gradient;
  // A lost point's own; `invalid` for a masked one; `weak` if its window has too few points, or
  // points on a line; `diverged` if the fitted motion folds over.
  std::span<const Status> status;
  std::span<const GaugeReading> gauges;
};

// Finds the neighbours of some points once, and then the strain of any frame of their tracks.
class StrainMeter {
 public:
  // Takes the points from `reference`, and ties each end of a gauge to the nearest that is `ok`
  // there. Throws InputError if there is none close by, or if the mask does not suit the points.
  StrainMeter(const FrameTracks& reference, const StrainOptions& options);
  StrainMeter(StrainMeter&&) noexcept;
  StrainMeter& operator=(StrainMeter&&) noexcept;
  ~StrainMeter();

  // Reads u, v and status. The results stay valid until the next call.
  const FrameStrains& measure(const FrameTracks& tracks);

  // Zero unless the points are a whole grid, in rows from the top left.
  [[nodiscard]] GridShape grid() const;
  // The device in use. `automatic` takes the CPU, since a frame's strain never repays a GPU's
  // start-up; pass a tracker's device to share it.
  [[nodiscard]] Device device() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace tiepoint
