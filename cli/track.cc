#include "tiepoint/track.h"

#include <algorithm>
#include <optional>

#include "job.h"
#include "strain_arguments.h"
#include "tiepoint/error.h"
#include "tiepoint/script_files.h"
#include "tiepoint/strain_plot.h"

namespace tiepoint::cli {
namespace {

class Track final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("-o,--output", "FILE", output_,
                     ".csv, .h5, ParaView's .vtk or, for cpcorr, validx.dat; without it, CSV on "
                     "standard output");
    declare_tracking(arguments);
    arguments.flag("--strain", with_strain_, "Add columns of strain");
    declare_strain(arguments, strain_);
    declare_scale(arguments, scale_);
    arguments.option("--plot", "FILE.png", plot_path_, "Draw the last frame's field");
    arguments.option("--plot-field", "FIELD", plot_field_,
                     "What --plot shows: magnitude, u, v, zncc or sigma; with --strain also exx, "
                     "eyy, exy, e1, e2 or, by default, von_mises");
    job_.declare_frames(arguments);
    job_.declare_common(arguments);
  }

  Exit run() override {
    options_.device = job_.device();
    check(options_);
    check(strain_);
    if (const StrainOptions usual;
        !with_strain_ && (strain_.measure != usual.measure || strain_.window != usual.window)) {
      throw OptionError("measure and window are options of strain, which needs --strain");
    }
    check(scale_);
    choose_plot();
    const std::unique_ptr<FrameSource> frames = job_.open_frames();
    if (!points_path_.empty()) read_listed_points();
    strain_.mask = options_.mask = job_.read_mask(mask_path_);
    open_output();
    std::optional<ImageWriter> picture = job_.open_plot(plot_path_);

    Device device;
    std::int64_t points = 0;
    track(*frames, options_, [&](const Tracker& tracker, const Frame& frame) {
      const std::span<const Status> statuses = tracker.latest().status;
      device = tracker.device();
      points = std::ssize(statuses);
      const FrameStrains* strains = with_strain_ ? &measure_strain(tracker, frame) : nullptr;
      if (table_) table_->append(tracker, frame, strains);
      if (valid_files_) valid_files_->append(tracker.latest());
      if (track_plot_) track_plot_->add(tracker, frame);
      if (tracker.latest().frame > 0) job_.count(statuses);  // The reference matches itself.
      job_.frame_done(frame, std::ranges::find(statuses, Status::ok) != statuses.end());
    });
    if (table_) table_->finish();
    if (valid_files_) valid_files_->finish();
    if (picture) {
      if (track_plot_) picture->append(track_plot_->draw());
      if (strain_plot_) picture->append(strain_plot_->draw());
      picture->finish();
    }
    return job_.finish(device, counted(points, "point"));
  }

 private:
  void choose_plot() {
    const std::variant<TrackField, StrainField> field = parse_plot_field(plot_field_, with_strain_);
    if (plot_path_.empty()) return;
    if (const auto* motion = std::get_if<TrackField>(&field)) {
      track_plot_.emplace(*motion);
    } else {
      strain_field_ = std::get<StrainField>(field);
    }
  }

  void read_listed_points() {
    const bool is_grid = is_grid_file(job_.input(points_path_));
    if (is_grid) job_.input(y_file_of(points_path_));
    options_.points = is_grid ? read_grid(points_path_) : read_points(points_path_);
  }

  void open_output() {
    if (is_valid_file(output_)) {
      if (with_strain_ && !strain_field_) {
        throw OptionError("a .dat file has no place for strain; write a .csv or .h5 table");
      }
      valid_files_.emplace(output_, options_, job_.output_options());
    } else {
      table_
          .emplace(output_, scale_, job_.table_info("track"), job_.output_options(),
                   options_.device.threads, with_strain_)
          .record_mask(options_.mask);
    }
  }

  const FrameStrains& measure_strain(const Tracker& tracker, const Frame& frame) {
    if (!meter_) {
      strain_.device = tracker.device();
      meter_.emplace(tracker.latest(), strain_);
      if (strain_field_) {
        strain_plot_.emplace(*strain_field_, strain_.measure, meter_->grid(),
                             Image::copy_of(frame.pixels));
      }
    }
    const FrameStrains& strains = meter_->measure(tracker.latest());
    if (strain_plot_) strain_plot_->add(tracker.latest(), strains);
    return strains;
  }

  void declare_tracking(Arguments& arguments) {
    arguments.option("--method", "affine|quadratic|ncc|cpcorr", options_.method,
                     "How a subset may deform; with ncc and MATLAB's cpcorr it only moves",
                     parse_track_method);
    arguments.option("--subset", "N", options_.subset,
                     "The side of the square that is matched around a point; odd");
    arguments.option("--step", "N", options_.step, "The spacing of the grid of points");
    arguments.custom("--roi", "X0,Y0,X1,Y1", "The grid's first and last point",
                     [this](std::string_view text) {
                       const std::vector<double> corners = parse_numbers("roi", text, 4);
                       options_.roi = Roi{{corners[0], corners[1]}, {corners[2], corners[3]}};
                     });
    arguments.option("--points", "FILE", points_path_,
                     "Track this table's x and y, or grid_x.dat's points");
    arguments.option("--search", "N", options_.search,
                     "Look only this many pixels each way around the predicted place");
    arguments.option("--reference", "auto|first|previous", options_.reference,
                     "The image that frames are compared with", parse_track_reference);
    arguments.option("--decimals", "N", options_.decimals,
                     "cpcorr rounds to this many decimals of a pixel");
    arguments.option(
        "--mask", "FILE", mask_path_,
        "The specimen in the first frame: an image's non-zero pixels, or a table of polygons");
  }

  Job job_;
  TrackOptions options_;
  ScaleOptions scale_;
  bool with_strain_ = false;
  StrainOptions strain_;
  std::string plot_field_;
  std::filesystem::path output_;
  std::filesystem::path points_path_;
  std::filesystem::path mask_path_;
  std::filesystem::path plot_path_;

  std::optional<StrainMeter> meter_;
  // One of each pair at most.
  std::optional<TrackWriter> table_;
  std::optional<ValidWriter> valid_files_;
  std::optional<TrackPlot> track_plot_;
  std::optional<StrainPlot> strain_plot_;
  std::optional<StrainField> strain_field_;
};

const Registration<Track> kTrack("track", "Follow points through frames, to a fraction of a pixel");

}  // namespace
}  // namespace tiepoint::cli
