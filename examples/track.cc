// Tracks a generated specimen frame by frame, and prints the error against its known motion.
// For files, take the frames from tiepoint::open_frames or tiepoint::read_image instead.
#include <tiepoint/synth.h>
#include <tiepoint/track.h>

#include <cmath>
#include <iostream>

int main() {
  const tiepoint::Specimen specimen({.noise = 1, .shift = {0.8, -0.3}, .stretch = {0.005, 0}});
  tiepoint::Tracker tracker(specimen.render(0), {.subset = 31, .step = 20});

  for (int frame = 1; frame <= 3; ++frame) {
    const tiepoint::FrameTracks& tracks = tracker.track(specimen.render(frame));
    int found = 0;
    double squares = 0;
    for (std::size_t i = 0; i < tracks.x.size(); ++i) {
      if (tracks.status[i] != tiepoint::Status::ok) continue;
      const tiepoint::Point truth = specimen.truth(frame, {tracks.x[i], tracks.y[i]});
      squares += std::pow(tracks.u[i] - truth.x, 2) + std::pow(tracks.v[i] - truth.y, 2);
      ++found;
    }
    if (found == 0) return 1;
    std::cout << "frame " << frame << ": " << found << " of " << tracks.x.size()
              << " points, RMS error " << std::sqrt(squares / found) << " px\n";
  }
}
