#include "tiepoint/synth.h"

#include "arrays.h"

namespace tiepoint::python {
namespace {

Numpy<double> truth(const Specimen& specimen, int frame, const InputPoints& points) {
  std::vector<double> motions;
  motions.reserve(points.size());
  for (const Point point : to_points(points)) {
    const Point motion = specimen.truth(frame, point);
    motions.insert(motions.end(), {motion.x, motion.y});
  }
  return to_numpy(std::move(motions), {points.shape(0), 2});
}

Numpy<> render(const Specimen& specimen, int frame) {
  return to_numpy(without_gil([&] { return specimen.render(frame); }));
}

}  // namespace

void bind_synth(nb::module_& module) {
  auto options = bind_options<SynthOptions>(module, "SynthOptions");
  def_choice(options, "type", &SynthOptions::type, parse_sample_type);
  def_choice(options, "pattern", &SynthOptions::pattern, parse_synth_pattern);
  options.def_rw("width", &SynthOptions::width)
      .def_rw("height", &SynthOptions::height)
      .def_rw("frames", &SynthOptions::frames)
      .def_rw("level", &SynthOptions::level)
      .def_rw("contrast", &SynthOptions::contrast)
      .def_rw("speckle_size", &SynthOptions::speckle_size)
      .def_rw("dot_pitch", &SynthOptions::dot_pitch)
      .def_rw("noise", &SynthOptions::noise)
      .def_rw("seed", &SynthOptions::seed)
      .def_rw("shift", &SynthOptions::shift)
      .def_rw("stretch", &SynthOptions::stretch)
      .def_rw("shear", &SynthOptions::shear)
      .def_rw("rotation", &SynthOptions::rotation)
      .def_rw("sine", &SynthOptions::sine)
      .def_rw("wavelength", &SynthOptions::wavelength)
      .def_rw("hole_radius", &SynthOptions::hole_radius)
      .def_rw("crack_tip", &SynthOptions::crack_tip)
      .def_rw("crack_opening", &SynthOptions::crack_opening);

  nb::class_<Specimen>(module, "Specimen")
      .def(nb::init<const SynthOptions&>(), WithoutGil())
      .def("render", render)
      .def("truth", truth);
}

}  // namespace tiepoint::python
