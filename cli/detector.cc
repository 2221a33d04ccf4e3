#include "detector.h"

namespace tiepoint::cli {

void declare_off_switch(Arguments& arguments, std::string names, bool& value, std::string help) {
  arguments.add({.names = std::move(names),
                 .help = std::move(help),
                 .kind = Argument::Kind::flag,
                 .set = [&value](std::string_view) { value = false; },
                 .get = [&value] { return Setting(!value); }});
}

void declare_detector(Arguments& arguments, Detector& detector, SiftOptions& options) {
  arguments.option("--detector", "sift", detector, "The kind of features", parse_detector);
  arguments.option("--max-features", "N", options.max_features, "Keep only the N strongest");
  arguments.custom("--range", "LOW,HIGH",
                   "The sample values that count as 0 and 1; else the image's own robust range",
                   [&options](std::string_view text) {
                     const std::vector<double> ends = parse_numbers("range", text, 2);
                     options.range = IntensityRange{ends[0], ends[1]};
                   });
  arguments.flag("--upright", options.upright, "Give every keypoint the angle 0");
  declare_off_switch(arguments, "--no-upscale", options.upscale,
                     "Do not search at twice the resolution: a quarter of the keypoints");
  arguments.option("--layers", "N", options.layers, "The scales searched in each octave");
  arguments.option("--sigma", "PX", options.sigma, "The blur at the start of each octave");
  arguments.option("--contrast", "C", options.contrast, "Drop responses below C / layers");
  arguments.option("--edge", "RATIO", options.edge,
                   "Drop keypoints whose principal curvatures differ by more");
}

}  // namespace tiepoint::cli
