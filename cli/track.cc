#include "tiepoint/track.h"

#include <algorithm>
#include <optional>

#include "job.h"
#include "tiepoint/plot.h"
#include "tiepoint/track_files.h"

namespace tiepoint::cli {
namespace {

class Track final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("-o,--output", "FILE", output_,
                     "The table, .csv or .h5; without it, CSV on standard output");
    declare_tracking(arguments);
    arguments.option("--pixel-size", "SIZE", scale_.pixel_size,
                     "The side of a pixel on the specimen; adds columns such as u_mm");
    arguments.option("--unit", "UNIT", scale_.unit, "The unit of --pixel-size");
    arguments.option("--plot", "FILE.png", plot_path_, "Draw the last frame's field");
    arguments.option("--plot-field", "magnitude|u|v|zncc|sigma", plot_field_, "What --plot shows",
                     parse_track_field);
    job_.declare_frames(arguments);
    job_.declare_common(arguments);
  }

  Exit run() override {
    options_.device = job_.device();
    check(options_);
    check(scale_);
    const std::unique_ptr<FrameSource> frames = job_.open_frames();
    if (!points_path_.empty()) options_.points = read_points(job_.input(points_path_));
    options_.mask = job_.read_mask(mask_path_);
    TrackWriter table(output_, scale_, job_.table_info("track"), job_.output_options(),
                      options_.device.threads);
    std::optional<ImageWriter> picture = job_.open_plot(plot_path_);

    TrackPlot plot(plot_field_);
    Device device;
    std::int64_t points = 0;
    track(*frames, options_, [&](const Tracker& tracker, const Frame& frame) {
      const std::span<const Status> statuses = tracker.latest().status;
      device = tracker.device();
      points = std::ssize(statuses);
      table.append(tracker, frame);
      if (picture) plot.add(tracker, frame);
      if (tracker.latest().frame > 0) job_.count(statuses);  // The reference matches itself.
      job_.frame_done(frame, std::ranges::find(statuses, Status::ok) != statuses.end());
    });
    table.finish();
    if (picture) {
      picture->append(plot.draw());
      picture->finish();
    }
    return job_.finish(device, counted(points, "point"));
  }

 private:
  void declare_tracking(Arguments& arguments) {
    arguments.option("--method", "affine|quadratic|ncc", options_.method,
                     "How a subset may deform; with ncc it only moves", parse_track_method);
    arguments.option("--subset", "N", options_.subset,
                     "The side of the square that is matched around a point; odd");
    arguments.option("--step", "N", options_.step, "The spacing of the grid of points");
    arguments.custom("--roi", "X0,Y0,X1,Y1", "The grid's first and last point",
                     [this](std::string_view text) {
                       const std::vector<double> corners = parse_numbers("roi", text, 4);
                       options_.roi = Roi{{corners[0], corners[1]}, {corners[2], corners[3]}};
                     });
    arguments.option("--points", "FILE", points_path_, "Track this table's x and y, not a grid");
    arguments.option("--search", "N", options_.search,
                     "Look only this many pixels each way around the predicted place");
    arguments.option("--reference", "auto|first|previous", options_.reference,
                     "The image that frames are compared with", parse_track_reference);
    arguments.option("--mask", "FILE", mask_path_,
                     "An image whose non-zero pixels are the specimen in the first frame");
  }

  Job job_;
  TrackOptions options_;
  ScaleOptions scale_;
  TrackField plot_field_ = TrackField::magnitude;
  std::filesystem::path output_;
  std::filesystem::path points_path_;
  std::filesystem::path mask_path_;
  std::filesystem::path plot_path_;
};

const Registration<Track> kTrack("track", "Follow points through frames, to a fraction of a pixel");

}  // namespace
}  // namespace tiepoint::cli
