// _core.Features is a SharedFeatures: other bindings take one and use its `view`.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>

#include "arrays.h"
#include "tiepoint/feature_files.h"
#include "tiepoint/sift.h"

namespace tiepoint::python {
namespace {

constexpr std::size_t kFields = sizeof(Keypoint) / sizeof(float);

template <class T, std::int64_t Columns = -1>
using Rows = nb::ndarray<const T, nb::shape<-1, Columns>, nb::c_contig, nb::device::cpu>;

// Borrows the arrays: a row of five for each keypoint, and its descriptor.
template <class T>
SharedFeatures from_arrays(const Rows<float, kFields>& keypoints, const Rows<T>& descriptors,
                           bool root) {
  FeaturesView view{{reinterpret_cast<const Keypoint*>(keypoints.data()), keypoints.shape(0)},
                    static_cast<int>(descriptors.shape(1))};
  const std::span values(descriptors.data(), descriptors.size());
  if constexpr (std::is_same_v<T, float>) {
    view.floats = values;
  } else {
    view.bytes = values;
  }
  view.root = root;
  return {view, std::make_shared<std::pair<Rows<float, kFields>, Rows<T>>>(keypoints, descriptors)};
}

nb::tuple to_arrays(const SharedFeatures& features) {
  const FeaturesView& view = features.view;
  const auto rows = [&]<class T>(const T* values, std::size_t columns) {
    // Nothing else reads them, so they may be changed.
    return nb::cast(Numpy<T>(const_cast<T*>(values), {view.keypoints.size(), columns},
                             keep_alive(features.owner)));
  };
  return nb::make_tuple(rows(reinterpret_cast<const float*>(view.keypoints.data()), kFields),
                        view.floats.empty() ? rows(view.bytes.data(), view.descriptor_length)
                                            : rows(view.floats.data(), view.descriptor_length),
                        view.root);
}

void bind_files(nb::module_& module) {
  module.def("is_feature_file", is_feature_file, WithoutGil());
  module.def(
      "read_features",
      [](const std::filesystem::path& path) { return SharedFeatures::of(read_features(path)); },
      WithoutGil());
  module.def(
      "write_features",
      [](const std::filesystem::path& path, const SharedFeatures& features, bool force) {
        write_features(path, features.view, {.force = force});
      },
      WithoutGil());
}

void bind_sift_options(nb::module_& module) {
  using Ends = std::array<double, 2>;
  auto type = bind_options<SiftOptions>(module, "SiftOptions");
  def_mask(type);
  type.def_rw("max_features", &SiftOptions::max_features)
      .def_prop_rw(
          "range",
          [](const SiftOptions& options) -> std::optional<Ends> {
            if (!options.range) return std::nullopt;
            return Ends{options.range->low, options.range->high};
          },
          [](SiftOptions& options, const Ends& ends) { options.range = {ends[0], ends[1]}; })
      .def_rw("upright", &SiftOptions::upright)
      .def_rw("descriptors", &SiftOptions::descriptors)
      .def_rw("upscale", &SiftOptions::upscale)
      .def_rw("layers", &SiftOptions::layers)
      .def_rw("sigma", &SiftOptions::sigma)
      .def_rw("contrast", &SiftOptions::contrast)
      .def_rw("edge", &SiftOptions::edge)
      .def_rw("root", &SiftOptions::root);
  module.def("check_sift_options", [](const SiftOptions& options) { check(options); });
}

SharedFeatures run_sift(Sift& plan, const InputArray& array, const SharedFeatures* given) {
  const ImageView image = view_of(array, plan.device());
  if (given == nullptr) {
    plan.detect(image);
  } else {
    plan.describe(image, given->view.keypoints);
  }
  return plan.share();
}

// A plan for images like this one, and its features.
std::pair<Sift, SharedFeatures> start_sift(const InputArray& array, const SharedFeatures* given,
                                           SiftOptions options) {
  const ImageView image = view_of(array);
  options.device = device_for(options.device, gpu_of(array));
  Sift plan(image.width, image.height, options);
  SharedFeatures features = run_sift(plan, array, given);
  return {std::move(plan), std::move(features)};
}

SharedFeatures sift_once(const InputArray& array, const SharedFeatures* given,
                         SiftOptions options) {
  options.device = device_for(options.device, gpu_of(array));
  return SharedFeatures::of(given == nullptr
                                ? sift(view_of(array), options)
                                : sift(view_of(array), given->view.keypoints, options));
}

}  // namespace

void bind_features(nb::module_& module) {
  nb::class_<SharedFeatures>(module, "Features")
      .def_static("of_bytes", from_arrays<std::uint8_t>)
      .def_static("of_floats", from_arrays<float>)
      .def("arrays", to_arrays);
  bind_files(module);
  bind_sift_options(module);
  nb::class_<Sift>(module, "Sift")
      .def("run", run_sift, nb::arg("image"), nb::arg("given").none(), WithoutGil())
      .def("device", [](const Sift& plan) { return name(plan.device()); });
  module.def("start_sift", start_sift, nb::arg("image"), nb::arg("given").none(),
             nb::arg("options"), WithoutGil());
  module.def("sift", sift_once, nb::arg("image"), nb::arg("given").none(), nb::arg("options"),
             WithoutGil());
}

}  // namespace tiepoint::python
