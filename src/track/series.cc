#include <limits>
#include <utility>

#include "series/feed.h"
#include "tiepoint/track.h"

namespace tiepoint {
namespace {

// Roughly how long one CPU core would take, which decides whether a GPU repays its start-up.
double core_seconds(const ImageView& reference, std::optional<int> frames,
                    const TrackOptions& options) {
  if (!frames) return std::numeric_limits<double>::infinity();
  constexpr double kSecondsPerSubsetPixel = 8e-6 / (31 * 31);
  const Roi roi = options.roi.value_or(Roi{{}, {reference.width - 1.0, reference.height - 1.0}});
  const double points = options.points ? static_cast<double>(options.points->size())
                                       : ((roi.last.x - roi.first.x) / options.step + 1) *
                                             ((roi.last.y - roi.first.y) / options.step + 1);
  return kSecondsPerSubsetPixel * options.subset * options.subset * points * *frames;
}

}  // namespace

void track(FrameSource& frames, const TrackOptions& options,
           const std::function<void(const Tracker& tracker, const Frame& frame)>& each) {
  check(options);
  Frame first = take_first(frames);
  TrackOptions resolved = options;
  resolved.device =
      resolve(options.device, first.pixels.memory == Memory::cuda
                                  ? std::numeric_limits<double>::infinity()
                                  : core_seconds(first.pixels, frames.size(), options));
  FrameFeed feed(frames, std::move(first), resolved.device);

  std::optional<Tracker> tracker;
  while (const std::optional<FedFrame> fed = feed.next()) {
    naming_source(fed->frame, [&] {
      if (!tracker) {
        tracker.emplace(fed->pixels, resolved);
      } else if (fed->frame.error.empty()) {
        tracker->track(fed->pixels);
      } else {
        tracker->skip();
      }
    });
    each(*tracker, fed->frame);  // NOLINT(*-optional-access): the first frame made it.
  }
}

}  // namespace tiepoint
