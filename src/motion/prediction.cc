#include "motion/prediction.h"

#include <cmath>
#include <cstring>

#include "core/for_each.h"
#include "motion/compensate.h"
#include "tiepoint/error.h"

namespace tiepoint {
namespace block_motion {
namespace {

// The plane where the host can read it, once the context has been synchronised.
template <class T>
Plane<const T> on_host(const Context& context, const Plane<const T>& plane, Buffer<T>& memory) {
  if (!context.is_cuda() || plane.data == nullptr) return plane;
  const std::ptrdiff_t size = sizeof(T);
  memory = {context, static_cast<std::size_t>(plane.width) * plane.height, Memory::host};
  context.copy_rows({memory.data(), size * plane.width, plane.data, size * plane.stride,
                     sizeof(T) * plane.width, static_cast<std::size_t>(plane.height)});
  return {memory.data(), plane.width, plane.height, plane.width};
}

// Copies the vectors of the last blocks of `from` to the device, and waits.
void upload_vectors(const Context& context, const MotionField& from, const Field& to) {
  for (const auto& [pixels, units] : {std::pair(from.u, to.x), std::pair(from.v, to.y)}) {
    std::vector<std::int16_t> values;
    for (const float value : pixels.last(to.grid.size())) {
      values.push_back(static_cast<std::int16_t>(value * kPixel));
    }
    context.copy(units, values.data(), values.size() * sizeof values[0]);
    context.synchronize();
  }
}

template <class Sample, class Value, class Difference>
Prediction predict_as(const Context& context, const Field& field, const PredictionJob& job) {
  const Grid& grid = field.grid;
  const PlaneBuffer<Sample> rebuilt(context, grid.width, grid.height);
  for_each(context, grid.columns * grid.height,
           Compensate<Sample>{job.target, field, rebuilt.plane()});
  Buffer<Sample> predicted_memory;
  Buffer<Sample> actual_memory;
  Buffer<float> grey_memory;
  const auto predicted = on_host<Sample>(context, rebuilt.plane(), predicted_memory);
  const auto actual = on_host(context, job.picture.at(0).as<const Sample>(), actual_memory);
  const auto grey = on_host(context, job.picture.grey(), grey_memory);
  context.synchronize();

  Prediction result{{sample_type_of<Value>(), grid.width, grid.height},
                    {sample_type_of<Difference>(), grid.width, grid.height}};
  const auto origin = static_cast<Difference>(job.picture.levels().origin);
  const auto step = static_cast<Difference>(job.picture.levels().step);
  std::int64_t squares = 0;
  std::int64_t pixels = std::int64_t{grid.width} * grid.height;
  for (int y = 0, width = grid.width; y < grid.height; ++y) {
    const Sample* guess = predicted.row(y);
    const Sample* truth = actual.row(y);
    auto* values = result.predicted.row<Value>(y);
    auto* residual = result.residual.row<Difference>(y);
    for (int x = 0; x < width; ++x) {
      const int difference = truth[x] - guess[x];
      values[x] = static_cast<Value>(origin + guess[x] * step);
      residual[x] = static_cast<Difference>(difference * step);
      squares += square<std::int64_t>(difference);
    }
    for (int x = 0; x < grey.width; ++x) {
      if (!std::isnan(grey.at(x, y))) continue;
      residual[x] = std::numeric_limits<Difference>::quiet_NaN();  // 0 for integers.
      squares -= square<std::int64_t>(truth[x] - guess[x]);
      --pixels;
    }
  }
  result.mean_squared_error =
      static_cast<double>(squares) / static_cast<double>(pixels) * square<double>(step);
  return result;
}

// Calls `visitor` with zeros of the types of the levels, the prediction and the residual.
template <class Visitor>
Prediction visit_types(SampleType type, const Visitor& visitor) {
  return visit(type, [&]<class T>(T zero) {
    if constexpr (sizeof(T) > 2) {
      return visitor(std::uint16_t{}, float{}, float{});
    } else {
      return visitor(std::make_unsigned_t<T>{}, zero, ByDepth<T, std::int16_t, std::int32_t>{});
    }
  });
}

}  // namespace

Prediction no_prediction(const PictureFormat& format) {
  const auto zeros = [&format]<class T>(T) {
    Image image(sample_type_of<T>(), format.width, format.height);
    std::memset(image.row(0), 0, image.size_bytes());
    return image;
  };
  return visit_types(format.type, [&](auto /*sample*/, auto value, auto difference) {
    return Prediction{zeros(value), zeros(difference), kNan, kNan};
  });
}

Prediction predict(const Context& context, const PictureFormat& format, const PredictionJob& job) {
  FieldStore store;
  store.add(context, format.width, format.height, job.shape);
  upload_vectors(context, job.field, store[job.shape]);
  Prediction result = visit_types(format.type, [&]<class... Types>(Types...) {
    return predict_as<Types...>(context, store[job.shape], job);
  });
  const double peak = job.peak.value_or(format.scaled() ? job.picture.range().span()
                                                        : (1 << 8 * size_of(format.type)) - 1);
  result.psnr = result.mean_squared_error == 0
                    ? kInfinity
                    : 10 * std::log10(square(peak) / result.mean_squared_error);
  return result;
}

}  // namespace block_motion

Image dense_flow(const MotionField& field) {
  const std::size_t count = field.left.size();
  const auto sizes = {field.top.size(), field.width.size(), field.height.size(), field.u.size(),
                      field.v.size()};
  if (count == 0 || std::ranges::min(sizes) < count)
    throw InputError("the motion field lacks blocks");
  // The smallest blocks come last, and start again from the top left.
  Image flow(SampleType::float32, field.left.back() + field.width[count - 1],
             field.top[count - 1] + field.height[count - 1], 2);
  std::size_t first = count - 1;
  while (first > 0 && (field.left[first] != 0 || field.top[first] != 0)) --first;
  for (std::size_t i = first; i < count; ++i) {
    static_cast<void>(
        flow.view().crop(field.left[i], field.top[i], field.width[i], field.height[i]));  // Checks.
    for (int y = field.top[i]; y < field.top[i] + field.height[i]; ++y) {
      std::fill_n(flow.row<std::array<float, 2>>(y) + field.left[i], field.width[i],
                  std::array{field.u[i], field.v[i]});
    }
  }
  return flow;
}

}  // namespace tiepoint
