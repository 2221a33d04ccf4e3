// An extensometer. Each end moves with the nearest tracked point, and with that point's gradient
// over the way between them.
#pragma once

#include <array>

#include "strain/sight.h"
#include "tiepoint/strain.h"

namespace tiepoint::strain {

class Extensometer {
 public:
  // `sight` is in host memory. Throws InputError if an end has no tracked point close by.
  Extensometer(const Gauge& gauge, const FrameTracks& reference, const Sight& sight);

  [[nodiscard]] GaugeReading read(const FrameTracks& tracks, const FrameStrains& strains,
                                  StrainMeasure measure) const;

 private:
  struct End {
    Point place;
    std::size_t point;
    Point offset;  // From the point to the place.
  };

  static End tie(Point place, const FrameTracks& reference, const Sight& sight);

  std::array<End, 2> ends_;
};

}  // namespace tiepoint::strain
