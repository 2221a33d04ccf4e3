#include "tiepoint/strain.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "tiepoint/strain_files.h"

namespace tiepoint::python {
namespace {

template <class T>
using Input = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Ends = std::array<double, 4>;

template <class T>
std::span<const T> span_of(const Input<T>& array) {
  return {array.data(), array.size()};
}

FrameTracks tracks_of(const Input<double>& x, const Input<double>& y, const Input<float>& u,
                      const Input<float>& v, const Input<std::uint8_t>& status) {
  return {.x = span_of(x),
          .y = span_of(y),
          .u = span_of(u),
          .v = span_of(v),
          .status = {reinterpret_cast<const Status*>(status.data()), status.size()}};
}

// Views of the meter's columns, and a (length, strain, status) for each gauge.
nb::tuple measure(nb::pointer_and_handle<StrainMeter> meter, const FrameTracks& tracks) {
  const FrameStrains found = without_gil([&] { return meter.p->measure(tracks); });
  nb::dict columns;
  for (const auto& [name, values] : {std::pair{"exx", found.exx},
                                     {"eyy", found.eyy},
                                     {"exy", found.exy},
                                     {"e1", found.e1},
                                     {"e2", found.e2},
                                     {"von_mises", found.von_mises}}) {
    columns[name] = to_numpy(values, meter.h);
  }
  columns["gradient"] =
      Numpy<const float>(&found.gradient.front().ux, {found.gradient.size(), 2, 2}, meter.h);
  columns["status_code"] = to_numpy(found.status, meter.h);
  nb::list gauges;
  for (const auto& [length, strain, status] : found.gauges) {
    gauges.append(nb::make_tuple(length, strain, static_cast<int>(status)));
  }
  return nb::make_tuple(columns, gauges);
}

void bind_track_reader(nb::module_& module) {
  nb::class_<TrackReader>(module, "TrackReader")
      .def(nb::init<const std::filesystem::path&>(), WithoutGil())
      .def("latest", &TrackReader::latest, nb::rv_policy::reference_internal)
      .def("next", &TrackReader::next, WithoutGil())
      .def("point_numbers", &TrackReader::point_numbers)
      .def("recorded_shape",
           [](const TrackReader& reader) {
             const std::optional<ImageSize> size = reader.recorded_size();
             return size ? std::vector{size->height, size->width} : std::vector<int>();
           })
      .def(
          "mask",
          [](const TrackReader& reader,
             const std::optional<std::filesystem::path>& path) -> std::optional<Numpy<>> {
            const Image mask = reader.mask(path.value_or(""));
            return mask.empty() ? std::nullopt : std::optional(to_numpy(mask));
          },
          nb::arg("path").none());
}

}  // namespace

void bind_strain(nb::module_& module) {
  auto options = bind_options<StrainOptions>(module, "StrainOptions");
  def_choice(options, "measure", &StrainOptions::measure, parse_strain_measure);
  def_mask(options);
  options.def_rw("window", &StrainOptions::window)
      .def_prop_rw(
          "gauge", [](const StrainOptions& /*strain*/) { return nb::none(); },
          [](StrainOptions& strain, const std::vector<Ends>& gauges) {
            for (const auto& [x0, y0, x1, y1] : gauges) {
              strain.gauges.push_back({{x0, y0}, {x1, y1}});
            }
          });

  // It borrows the arrays, which must not be converted.
  nb::class_<FrameTracks>(module, "TracksView")
      .def_static("of", tracks_of, nb::arg().noconvert(), nb::arg().noconvert(),
                  nb::arg().noconvert(), nb::arg().noconvert(), nb::arg().noconvert())
      .def_ro("frame", &FrameTracks::frame)
      .def("positions", [](nb::pointer_and_handle<FrameTracks> tracks) {
        return nb::make_tuple(to_numpy(tracks.p->x, tracks.h), to_numpy(tracks.p->y, tracks.h));
      });
  bind_track_reader(module);

  nb::class_<StrainMeter>(module, "StrainMeter")
      .def(nb::init<const FrameTracks&, const StrainOptions&>(), WithoutGil())
      .def("measure", measure)
      .def("grid",
           [](const StrainMeter& meter) {
             return nb::make_tuple(meter.grid().rows, meter.grid().columns);
           })
      .def("device", [](const StrainMeter& meter) { return name(meter.device()); });
}

}  // namespace tiepoint::python
