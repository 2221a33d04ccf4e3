// What is asked about a specimen before it is tracked: its mask, and the quality of its pattern.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "frames.h"
#include "tiepoint/mask.h"
#include "tiepoint/speckle.h"

namespace tiepoint::python {
namespace {

nb::dict assess(Series& series, SpeckleOptions options) {
  options.device = device_for(options.device, series.gpu);
  const SpeckleReport report = without_gil([&] { return assess_speckle(*series.frames, options); });
  nb::dict fields;
  fields["speckle_size"] = report.speckle_size;
  fields["contrast"] = report.contrast;
  fields["saturated"] = report.saturated;
  fields["black"] = report.black;
  fields["subset"] = report.subset;
  fields["step"] = report.step;
  fields["displacement_noise"] = report.displacement_noise;
  fields["strain_noise"] = report.strain_noise;
  fields["notes"] = report.notes;
  return fields;
}

}  // namespace

void bind_specimen(nb::module_& module) {
  nb::class_<Outline>(module, "Outline")
      .def("__init__", [](Outline* outline, const InputPoints& corners, double radius, bool hole) {
        new (outline) Outline{to_points(corners), radius, hole};
      });
  module.def("draw_mask", [](const std::vector<Outline>& outlines, int height, int width) {
    return to_numpy(draw_mask(outlines, {width, height}));
  });
  module.def("check_mask_size", [](const InputArray& mask, int height, int width) {
    check_mask_size(Image(view_of(mask), nullptr), width, height);
  });
  module.def("holds_outlines", holds_outlines);
  module.def("read_mask", [](const std::filesystem::path& path) {
    return to_numpy(read_mask(path, std::nullopt));
  });
  module.def("read_mask", [](const std::filesystem::path& path, int height, int width) {
    return to_numpy(read_mask(path, ImageSize{width, height}));
  });

  auto options = bind_options<SpeckleOptions>(module, "SpeckleOptions");
  def_mask(options);
  options.def_rw("subset", &SpeckleOptions::subset)
      .def_rw("step", &SpeckleOptions::step)
      .def_rw("window", &SpeckleOptions::window);
  module.def("speckle", assess);
}

}  // namespace tiepoint::python
