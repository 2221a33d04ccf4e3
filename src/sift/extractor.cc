#include "features/extractor.h"

#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "sift/kernels.h"

namespace tiepoint {

using namespace sift_detail;

void check(const SiftOptions& options) {
  check(static_cast<const FeatureOptions&>(options));
  if (options.layers < kMinLayers || options.layers > kMaxLayers) {
    fail<OptionError>("layers is {}; it must be from {} to {}", options.layers, kMinLayers,
                      kMaxLayers);
  }
  if (!(options.sigma >= kMinSigma && options.sigma <= kMaxSigma)) {
    fail<OptionError>("sigma is {}; it must be from {} to {}", options.sigma, kMinSigma, kMaxSigma);
  }
  if (!(options.contrast >= 0 && std::isfinite(options.contrast))) {
    fail<OptionError>("contrast is {}; it must be 0 or more", options.contrast);
  }
  if (!(options.edge > 1 && std::isfinite(options.edge))) {
    fail<OptionError>("edge is {}; it must be above 1", options.edge);
  }
}

namespace {

class SiftExtractor final : public Extractor {
 public:
  SiftExtractor(const Context& context, int width, int height, const SiftOptions& options)
      : Extractor(context, width, height, options,
                  {.descriptor_bytes = kSiftDescriptorLength,
                   .pixels_per_keypoint = 16,
                   .upright_angle = 0}),
        options_(options),
        search_kernels_(TIEPOINT_KERNELS(context, kSearchCpu, kSearchCuda)),
        patch_kernels_(TIEPOINT_KERNELS(context, kPatchCpu, kPatchCuda)),
        space_(context, width, height, options),
        tiling_(space_.tiling(search_kernels_.tile_width, search_kernels_.tile_height)),
        scratch_(context, search_kernels_.scratch_bytes * context.device().threads),
        counters_(context, kCounters),
        offered_extrema_(context, 1, Memory::host) {
    *offered_extrema_.data() = 0;
    grow_lists();
  }

  void retire() override { space_ = {}; }

 private:
  // A cache line apart: threads read one while they add to the next.
  static constexpr int kExtremumCounter = 0, kCentreCounter = 16, kFoundCounter = 32,
                       kCounters = 48;

  [[nodiscard]] Plane<float> grey() const override { return space_.scratch(); }
  [[nodiscard]] int most_offered() const override { return *offered_extrema_.data(); }
  void grow_lists() override { centres_.reserve(context(), capacity()); }

  [[nodiscard]] List<Extremum> extrema() {
    static_assert(sizeof(Extremum) <= kSiftDescriptorLength);
    return {static_cast<Extremum*>(selection().spare_memory()), counters_.data() + kExtremumCounter,
            capacity()};
  }

  void find_and_describe() override {
    // Rounding errors in flat areas stay below this.
    constexpr float kNoise = 1e-5F;
    const float least_response =
        std::max(static_cast<float>(options_.contrast / options_.layers), kNoise);
    // Interpolation seldom raises an extremum by more than a quarter.
    search(0.8F * least_response);

    const List<Keypoint> found = selection().list(counters_.data() + kFoundCounter);
    const List<Keypoint> centres{centres_.data(), counters_.data() + kCentreCounter, capacity()};
    search_kernels_.refine(
        context(), {space_.view(), extrema(), least_response, static_cast<float>(options_.edge),
                    scaler().mask(), options_.upright ? found : centres, offered_extrema_.data()});
    if (!options_.upright) {
      patch_kernels_.orient(context(), {space_.view(), weights_, centres, found});
    }
    describe_selected(selection().keep_strongest(found));
  }

  void describe_given(const SelectedKeypoints& keypoints) override {
    search(kInfinity);
    patch_kernels_.orient(context(), {space_.view(), weights_, keypoints.found, {}});
    describe_selected(keypoints);
  }

  void search(float threshold) {
    context().fill(counters_.data(), 0, counters_.size_bytes());
    scaler().scale(space_.scratch(), space_.pyramid().front());
    search_kernels_.fill_pyramid(context(), space_.pyramid());
    search_kernels_.search(context(),
                           {space_.view(), tiling_, threshold, extrema(), scratch_.data()});
  }

  void describe_selected(const SelectedKeypoints& keypoints) {
    if (!options_.descriptors) return;
    patch_kernels_.describe(context(), {space_.view(), weights_, keypoints, options_.root,
                                        selection().results().descriptors});
  }

  SiftOptions options_;
  const SearchKernels& search_kernels_;
  const PatchKernels& patch_kernels_;
  PatchWeights weights_ = patch_weights();
  ScaleSpace space_;
  Tiling tiling_;
  Buffer<std::byte> scratch_;
  Buffer<Keypoint> centres_;  // Keypoints before they have orientations.
  Buffer<int> counters_;
  Buffer<int> offered_extrema_;
};

}  // namespace

std::unique_ptr<Extractor> make_extractor(const Context& context, int width, int height,
                                          const SiftOptions& options) {
  check(options);
  return std::make_unique<SiftExtractor>(context, width, height, options);
}

}  // namespace tiepoint
