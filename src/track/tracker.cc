#include <algorithm>

#include "core/fail.h"
#include "tiepoint/track.h"
#include "track/engine.h"

namespace tiepoint {

class Tracker::State {
 public:
  State(const ImageView& reference, const TrackOptions& options)
      : context(Context::create(options.device)),
        loader(*context),
        engine(*context, reference.width, reference.height, options) {
    engine.set_reference(loader.load(reference));
    const tracking::Layout& layout = engine.layout();
    const std::size_t count = layout.x.size();
    const tracking::Columns host = engine.results().on_host();
    tracks = {0,
              layout.x,
              layout.y,
              {host.u, count},
              {host.v, count},
              {host.zncc, count},
              {host.sigma, count},
              {host.status, count}};
    if (!options.mask.empty() && std::ranges::all_of(tracks.status, [](Status status) {
          return status == Status::invalid || status == Status::edge;
        })) {
      fail<InputError>(
          "the mask leaves no point to track; its non-zero pixels are those that count");
    }
  }

  std::unique_ptr<Context> context;
  ImageLoader loader;
  tracking::Engine engine;
  FrameTracks tracks;
};

Tracker::Tracker(const ImageView& reference, const TrackOptions& options) {
  check(reference);
  state_ = std::make_unique<State>(reference, options);
}

Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;
Tracker::~Tracker() = default;

const FrameTracks& Tracker::track(const ImageView& frame) {
  const tracking::Field& field = state_->engine.field();
  if (frame.width != field.width || frame.height != field.height) {
    fail<InputError>("the frame is {}x{} but the reference is {}x{}", frame.width, frame.height,
                     field.width, field.height);
  }
  state_->engine.track(state_->loader.load(frame));
  ++state_->tracks.frame;
  return latest();
}

const FrameTracks& Tracker::skip() {
  const tracking::Columns host = state_->engine.results().on_host();
  const std::size_t count = latest().x.size();
  for (float* column : {host.u, host.v, host.zncc, host.sigma}) std::fill_n(column, count, kNan);
  std::fill_n(host.status, count, Status::unreadable);
  ++state_->tracks.frame;
  return latest();
}

const FrameTracks& Tracker::latest() const { return state_->tracks; }
GridShape Tracker::grid() const { return state_->engine.layout().grid; }
Device Tracker::device() const { return state_->context->device(); }

}  // namespace tiepoint
