#include <algorithm>
#include <array>
#include <cmath>

#include "core/fail.h"
#include "tiepoint/plot.h"

namespace tiepoint {
namespace {

constexpr std::array<std::string_view, 5> kFieldNames = {"magnitude", "u", "v", "zncc", "sigma"};
constexpr std::array kLabels = {"displacement (px)", "u (px)", "v (px)", "ZNCC", "sigma (px)"};

}  // namespace

TrackField parse_track_field(std::string_view text) {
  return parse_choice<TrackField>("plot-field", text, kFieldNames);
}

std::string_view name(TrackField field) { return kFieldNames.at(static_cast<std::size_t>(field)); }

void TrackPlot::add(const Tracker& tracker, const Frame& frame) {
  const FrameTracks& tracks = tracker.latest();
  const auto shown = static_cast<std::size_t>(shown_);
  if (reference_.empty()) {
    reference_ = Image::copy_of(frame.pixels);
    field_.grid = tracker.grid();
    field_.label = kLabels.at(shown);
    for (std::size_t i = 0; i < tracks.x.size(); ++i) {
      field_.points.push_back({tracks.x[i], tracks.y[i]});
      field_.masked.push_back(tracks.status[i] == Status::invalid);
    }
  } else if (std::ranges::find(tracks.status, Status::ok) == tracks.status.end()) {
    // The reference's zeros must not pass for the result of a series that has none.
    if (shows_motion_) return;
  } else {
    shows_motion_ = true;
  }
  field_.title = fmt::format("Frame {}, drawn on the reference", tracks.frame);
  const std::array columns = {tracks.u, tracks.u, tracks.v, tracks.zncc, tracks.sigma};
  field_.values.assign(columns.at(shown).begin(), columns.at(shown).end());
  if (shown_ == TrackField::magnitude) {
    std::ranges::transform(tracks.u, tracks.v, field_.values.begin(),
                           [](float u, float v) { return std::sqrt(u * u + v * v); });
  }
}

}  // namespace tiepoint
