#include <limits>
#include <utility>

#include "series/feed.h"
#include "tiepoint/motion.h"

namespace tiepoint {
namespace {

// Roughly how long one CPU core would take, which decides whether a GPU repays its start-up.
double core_seconds(const ImageView& first, std::optional<int> frames,
                    const MotionOptions& options) {
  if (!frames || first.memory == Memory::cuda) return std::numeric_limits<double>::infinity();
  constexpr double kSecondsPerPixel = 10e-9;
  const double tiles = std::max(1.0, options.search * options.search / 256.0);
  const double effort = (options.block == 16 ? 1 : 4) * (size_of(first.type) == 1 ? 1 : 3) *
                        (options.target == MotionTarget::both ? 2 : 1) * tiles;
  return kSecondsPerPixel * effort * first.width * first.height * *frames;
}

}  // namespace

void motion(FrameSource& frames, const MotionOptions& options,
            const std::function<void(const MotionSearch& search, const Frame& frame,
                                     std::span<const MotionField> fields)>& each) {
  check(options);
  Frame first = take_first(frames);
  MotionOptions resolved = options;
  resolved.device = resolve(options.device, core_seconds(first.pixels, frames.size(), options));
  if (const std::optional<VideoInfo> video = frames.info().video; video && !options.peak) {
    resolved.peak = (1 << video->bit_depth) - 1;
  }
  FrameFeed feed(frames, std::move(first), resolved.device);

  std::optional<MotionSearch> search;
  while (const std::optional<FedFrame> fed = feed.next()) {
    const auto fields = naming_source(fed->frame, [&]() -> std::span<const MotionField> {
      if (search) return fed->frame.error.empty() ? search->search(fed->pixels) : search->skip();
      search.emplace(fed->pixels, resolved);
      return {};
    });
    each(*search, fed->frame, fields);  // NOLINT(*-optional-access): the first frame made it.
  }
}

}  // namespace tiepoint
