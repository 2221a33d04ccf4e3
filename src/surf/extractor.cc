// The steps of SURF, in their order.
#include "features/extractor.h"

#include <cmath>
#include <numbers>
#include <vector>

#include "core/fail.h"
#include "surf/kernels.h"

namespace tiepoint {

using namespace surf_detail;

void check(const SurfOptions& options) {
  check(static_cast<const FeatureOptions&>(options));
  if (!(options.hessian_threshold >= 0 && std::isfinite(options.hessian_threshold))) {
    fail<OptionError>("hessian-threshold is {}; it must be 0 or more", options.hessian_threshold);
  }
  if (options.octaves < 1 || options.octaves > kMaxOctaves) {
    fail<OptionError>("octaves is {}; it must be from 1 to {}", options.octaves, kMaxOctaves);
  }
  if (options.layers < 1 || options.layers > kMaxLayers) {
    fail<OptionError>("layers is {}; it must be from 1 to {}", options.layers, kMaxLayers);
  }
}

namespace {

constexpr float kUp = 1.5F * std::numbers::pi_v<float>;

// The planes that are made from an image.
class Planes {
 public:
  Planes() = default;
  Planes(const Context& context, int width, int height, int octaves, int band_height)
      : scaled_(context, width, height),
        low_(context, width + 1, height + 1),
        high_(context, width + 1, height + 1),
        column_sums_(context, static_cast<std::size_t>(width) * ceil_div(height, band_height)) {
    constexpr int kFewestLevels = 6;  // For given keypoints, whatever the octaves.
    means_.count = std::max(octaves + 2, kFewestLevels);
    for (int level = 0, columns = width + 1, rows = height + 1; level < means_.count; ++level) {
      means_.levels[level] = levels_.emplace_back(context, columns, rows, 1).plane();
      columns = columns / 2 + 1;
      rows = rows / 2 + 1;
    }
  }

  // The grey values are not needed once they are scaled, and so lie where the first means will.
  [[nodiscard]] Plane<float> grey() const {
    return {means_.levels[0].data, scaled().width, scaled().height, means_.levels[0].stride};
  }
  [[nodiscard]] const Plane<float>& scaled() const { return scaled_.plane(); }
  [[nodiscard]] const Means& means() const { return means_; }
  [[nodiscard]] Integral integral(Survey* survey) const {
    return {low_.plane(), high_.plane().data, survey};
  }
  [[nodiscard]] Wide* column_sums() const { return column_sums_.data(); }

 private:
  PlaneBuffer<float> scaled_;
  PlaneBuffer<Narrow> low_;
  PlaneBuffer<Narrow> high_;
  Buffer<Wide> column_sums_;
  std::vector<PlaneBuffer<float>> levels_;
  Means means_;
};

class SurfExtractor final : public Extractor {
 public:
  SurfExtractor(const Context& context, int width, int height, const SurfOptions& options)
      : Extractor(context, width, height, options,
                  {.descriptor_bytes = (options.extended ? 8 : 4) * kSurfDescriptorLength,
                   .pixels_per_keypoint = 32,
                   .upright_angle = kUp}),
        options_(options),
        sum_kernels_(TIEPOINT_KERNELS(context, kSumsCpu, kSumsCuda)),
        search_kernels_(TIEPOINT_KERNELS(context, kSearchCpu, kSearchCuda)),
        planes_(context, width, height, options.octaves, sum_kernels_.band_height),
        tiling_(width, height, options.octaves, search_kernels_.tile_width,
                search_kernels_.tile_height),
        weights_(upload(context, std::vector{make_weights()})),
        counters_(context, 1) {}

  void retire() override { planes_ = {}; }

 private:
  // A cache line apart: threads read one while they add to the other.
  struct Counters {
    alignas(64) Survey survey;
    alignas(64) int found;
  };

  [[nodiscard]] Plane<float> grey() const override { return planes_.grey(); }
  [[nodiscard]] Integral integral() const { return planes_.integral(&counters_.data()->survey); }

  void find_and_describe() override {
    fill_planes();
    const List<Keypoint> found = selection().list(&counters_.data()->found);
    search_kernels_.search(
        context(),
        {integral(), planes_.means(), scaler().mask(), tiling_, options_.layers,
         static_cast<float>(options_.hessian_threshold), options_.upright ? kUp : kNan, found});
    describe_selected(selection().keep_strongest(found));
  }

  void describe_given(const SelectedKeypoints& keypoints) override {
    fill_planes();
    describe_selected(keypoints);
  }

  void fill_planes() {
    context().fill(counters_.data(), 0, counters_.size_bytes());
    scaler().scale(planes_.grey(), planes_.scaled());
    sum_kernels_.integrate(context(), {planes_.scaled(), integral(), planes_.column_sums()});
    const Means& means = planes_.means();
    sum_kernels_.average(context(), {planes_.scaled(), means.levels[0], 1});
    for (int level = 1; level < means.count; ++level) {
      sum_kernels_.average(context(), {means.levels[level - 1], means.levels[level], 2});
    }
  }

  void describe_selected(const SelectedKeypoints& keypoints) {
    const DeviceFeatures results = features();
    const auto describe_all = TIEPOINT_KERNELS(context(), describe_cpu, describe_cuda);
    describe_all(context(),
                 {integral(), planes_.means(), weights_.data(), keypoints, results.keypoints,
                  reinterpret_cast<float*>(results.descriptors), options_.extended});
  }

  SurfOptions options_;
  const SumKernels& sum_kernels_;
  const SearchKernels& search_kernels_;
  Planes planes_;
  Tiling tiling_;
  Buffer<Weights> weights_;
  Buffer<Counters> counters_;
};

}  // namespace

std::unique_ptr<Extractor> make_extractor(const Context& context, int width, int height,
                                          const SurfOptions& options) {
  check(options);
  return std::make_unique<SurfExtractor>(context, width, height, options);
}

}  // namespace tiepoint
