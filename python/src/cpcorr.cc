#include "tiepoint/cpcorr.h"

#include "arrays.h"

namespace tiepoint::python {
namespace {

nb::tuple adjust(const InputPoints& moving_points, const InputPoints& fixed_points,
                 const InputArray& moving, const InputArray& fixed, CpcorrOptions options) {
  options.device = device_for(device_for(options.device, gpu_of(moving)), gpu_of(fixed));
  const std::vector<ControlPoint> points = without_gil([&] {
    return cpcorr(to_points(moving_points), to_points(fixed_points), view_of(moving),
                  view_of(fixed), options);
  });
  std::vector<double> positions;
  std::vector<std::uint8_t> codes;
  for (const ControlPoint& point : points) {
    positions.insert(positions.end(), {point.position.x, point.position.y});
    codes.push_back(static_cast<std::uint8_t>(point.status));
  }
  return nb::make_tuple(to_numpy(std::move(positions), {points.size(), 2}),
                        to_numpy(std::move(codes), {points.size()}));
}

}  // namespace

void bind_cpcorr(nb::module_& module) {
  bind_options<CpcorrOptions>(module, "CpcorrOptions")
      .def_rw("corrsize", &CpcorrOptions::corrsize)
      .def_rw("decimals", &CpcorrOptions::decimals);
  module.def("cpcorr", adjust);
}

}  // namespace tiepoint::python
