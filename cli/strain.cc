#include <algorithm>
#include <optional>

#include "job.h"
#include "strain_arguments.h"
#include "tiepoint/strain_files.h"
#include "tiepoint/strain_plot.h"

namespace tiepoint::cli {
namespace {

class Strain final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("TRACKS", "", tracks_path_, "What track wrote: .csv, .h5 or validx.dat")
        .required = true;
    arguments.option("-o,--output", "FILE", output_,
                     ".csv, .h5 or ParaView's .vtk; without it, CSV on standard output");
    declare_strain(arguments, options_);
    const auto add_gauge = [this](std::string_view text) {
      const std::vector<double> ends = parse_numbers("gauge", text, 4);
      options_.gauges.push_back({{ends[0], ends[1]}, {ends[2], ends[3]}});
    };
    arguments
        .custom("--gauge", "X0,Y0,X1,Y1",
                "Give this extensometer's readings instead of the field; may be repeated",
                add_gauge)
        .kind = Argument::Kind::repeated;
    arguments.option("--mask", "FILE", mask_path_,
                     "An image or a table of polygons, instead of the tracks' own mask");
    declare_scale(arguments, scale_);
    arguments.option("--plot", "FILE.png", plot_path_,
                     "Draw the last frame's field, or the gauges' curves");
    arguments.option("--plot-field", "exx|eyy|exy|e1|e2|von_mises", plot_field_,
                     "What --plot shows", parse_strain_field);
    arguments.option("--background", "IMAGE", background_path_,
                     "The reference, for --plot to draw on");
    job_.declare_common(arguments);
  }

  Exit run() override {
    options_.device = job_.device();
    check(options_);
    TrackReader tracks(tracks_path_);
    for (const std::filesystem::path& file : tracks.files()) job_.input(file);
    options_.mask = tracks.mask(mask_path_.empty() ? mask_path_ : job_.input(mask_path_));
    scale_ = tracks.scale(scale_);
    const Image background = background_path_.empty() ? Image() : job_.read_image(background_path_);
    StrainMeter meter(tracks.latest(), options_);
    StrainPlot plot(plot_field_, options_.measure, meter.grid(), background, tracks.image_size());

    TableInfo info = job_.table_info("strain");
    info.device = name(meter.device());
    info.sources = {tracks_path_.string()};
    info.properties = {{"points", std::ssize(tracks.point_numbers())},
                       {"grid_columns", meter.grid().columns},
                       {"grid_rows", meter.grid().rows}};
    StrainWriter table(output_, options_, scale_, std::move(info), job_.output_options());
    std::optional<ImageWriter> picture = job_.open_plot(plot_path_);
    do {
      const FrameStrains& strains = meter.measure(tracks.latest());
      table.append(tracks.latest(), tracks.point_numbers(), strains);
      if (picture) plot.add(tracks.latest(), strains);
      count(strains);
    } while (tracks.next());
    table.finish();
    if (picture) {
      picture->append(plot.draw());
      picture->finish();
    }
    return job_.finish(meter.device(), options_.gauges.empty()
                                           ? counted(std::ssize(tracks.point_numbers()), "point")
                                           : counted(std::ssize(options_.gauges), "gauge"));
  }

 private:
  void count(const FrameStrains& strains) {
    std::vector<Status> of_gauges;
    for (const GaugeReading& reading : strains.gauges) of_gauges.push_back(reading.status);
    const std::span<const Status> statuses = of_gauges.empty() ? strains.status : of_gauges;
    if (strains.frame > 0) job_.count(statuses);
    job_.frame_done({.source = tracks_path_.string()},
                    std::ranges::find(statuses, Status::ok) != statuses.end());
  }

  Job job_;
  StrainOptions options_;
  ScaleOptions scale_{.unit = ""};  // What is not given comes from the tracks.
  StrainField plot_field_ = StrainField::von_mises;
  std::filesystem::path tracks_path_;
  std::filesystem::path output_;
  std::filesystem::path mask_path_;
  std::filesystem::path plot_path_;
  std::filesystem::path background_path_;
};

const Registration<Strain> kStrain("strain",
                                   "Find strain fields or extensometer curves from tracks");

}  // namespace
}  // namespace tiepoint::cli
