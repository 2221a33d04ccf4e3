// What the tracker's tests share.
#pragma once

#include <cmath>
#include <functional>
#include <limits>

#include "support/backends.h"
#include "tiepoint/synth.h"
#include "tiepoint/track.h"

namespace tiepoint::test {

// The true displacement of a point; NaN to leave the point out.
using Truth = std::function<Point(Point)>;
inline constexpr Point kNoTruth{std::numeric_limits<double>::quiet_NaN(), 0};

// A frame's results against the truth. Errors and sigmas are over the points that are `ok`.
struct Score {
  int points = 0;
  int ok = 0;
  int wrong = 0;  // Both `ok` and more than a pixel off.
  Point bias;
  double rms = 0;    // Of the error's length.
  double sigma = 0;  // The root mean square of the reported one.

  Score(const FrameTracks& tracks, const Truth& truth) {
    for (std::size_t i = 0; i < tracks.x.size(); ++i) {
      const Point moved = truth({tracks.x[i], tracks.y[i]});
      if (std::isnan(moved.x)) continue;
      ++points;
      if (tracks.status[i] != Status::ok) continue;
      ++ok;
      const Point error{tracks.u[i] - moved.x, tracks.v[i] - moved.y};
      wrong += std::hypot(error.x, error.y) < 1 ? 0 : 1;
      bias = {bias.x + error.x, bias.y + error.y};
      rms += square(error.x) + square(error.y);
      sigma += square(tracks.sigma[i]);
    }
    bias = {bias.x / ok, bias.y / ok};
    rms = std::sqrt(rms / ok);
    sigma = std::sqrt(sigma / ok);
  }

  [[nodiscard]] double share_ok() const { return 1.0 * ok / points; }
};

// The specimen's motion, for the points whose subsets are still wholly in the image.
inline Truth in_view(const Specimen& specimen, int frame, int subset = TrackOptions{}.subset) {
  return [=](Point point) {
    const double half = subset / 2.0;
    for (const double dx : {-half, half}) {
      for (const double dy : {-half, half}) {
        const Point moved = specimen.truth(frame, {point.x + dx, point.y + dy});
        const Point corner{point.x + dx + moved.x, point.y + dy + moved.y};
        if (corner.x < 1 || corner.y < 1 || corner.x > specimen.options().width - 2 ||
            corner.y > specimen.options().height - 2) {
          return kNoTruth;
        }
      }
    }
    return specimen.truth(frame, point);
  };
}

inline Truth everywhere(const Specimen& specimen, int frame) {
  return [=](Point point) { return specimen.truth(frame, point); };
}

inline Truth shifted_by(double u, double v) {
  return [=](Point /*point*/) { return Point{u, v}; };
}

// A copy of a float image, after paint(x, y, pixel) for every pixel.
template <class Paint>
Image painted(const Image& image, const Paint& paint) {
  Image copy = Image::copy_of(image);
  for (int y = 0; y < copy.height(); ++y) {
    for (int x = 0; x < copy.width(); ++x) paint(x, y, copy.row<float>(y)[x]);
  }
  return copy;
}

class TrackTest : public BackendTest {
 protected:
  static Tracker tracker_for(const ImageView& reference, TrackOptions options = {}) {
    options.device = device();
    return {reference, options};
  }

  // Frame 1 of a specimen against its frame 0.
  static Score score_pair(const SynthOptions& synth, const TrackOptions& options = {}) {
    const Specimen specimen(synth);
    Tracker tracker = tracker_for(specimen.render(0), options);
    return {tracker.track(specimen.render(1)), in_view(specimen, 1, options.subset)};
  }
};

}  // namespace tiepoint::test
