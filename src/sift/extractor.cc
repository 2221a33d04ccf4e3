#include "sift/extractor.h"

#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "core/for_each.h"
#include "features/intensity.h"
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

class SiftExtractor::State {
 public:
  State(const Context& on, int width, int height, const SiftOptions& options)
      : context(on),
        scaler(on, width, height, options),
        selection(on, first_capacity(width, height), options, kSiftDescriptorLength),
        options_(options),
        search_kernels_(TIEPOINT_KERNELS(on, kSearchCpu, kSearchCuda)),
        patch_kernels_(TIEPOINT_KERNELS(on, kPatchCpu, kPatchCuda)),
        space_(on, width, height, options),
        tiling_(space_.tiling(search_kernels_.tile_width, search_kernels_.tile_height)),
        scratch_(on, search_kernels_.scratch_bytes * on.device().threads),
        counters_(on, kCounters),
        offered_extrema_(on, 1, Memory::host) {
    *offered_extrema_.data() = 0;
    reserve(first_capacity(width, height));
  }

  void detect(const ImageView& image) {
    // Rounding errors in flat areas stay below this.
    constexpr float kNoise = 1e-5F;
    const float least_response =
        std::max(static_cast<float>(options_.contrast / options_.layers), kNoise);
    // Interpolation seldom raises an extremum by more than a quarter.
    search(image, 0.8F * least_response);

    const List<Keypoint> found = selection.list(counters_.data() + kFoundCounter);
    const List<Keypoint> centres{centres_.data(), counters_.data() + kCentreCounter, capacity_};
    for_each(
        context, capacity_,
        RefineExtremum{space_.view(), extrema(), least_response, static_cast<float>(options_.edge),
                       scaler.mask(), options_.upright ? found : centres, offered_extrema_.data()},
        256);
    if (!options_.upright)
      patch_kernels_.orient(context, {space_.view(), weights_, centres, found});
    describe(selection.keep_strongest(found));
  }

  void describe(const ImageView& image, std::span<const Keypoint> keypoints) {
    const SelectedKeypoints given = selection.keep_all(keypoints);
    search(image, kInfinity);
    patch_kernels_.orient(context, {space_.view(), weights_, given.found, {}});
    describe(given);
  }

  bool grow_if_overflowed() {
    const int needed = std::max(*offered_extrema_.data(), selection.offered());
    if (needed <= capacity_) return false;
    if (needed > kMaxFeatures) {
      fail<InputError>("the image has over {} keypoints; raise the contrast", kMaxFeatures);
    }
    reserve(needed + needed / 4);
    return true;
  }

  const Context& context;
  IntensityScaler scaler;
  Selection selection;

 private:
  static constexpr int kExtremumCounter = 0, kCentreCounter = 1, kFoundCounter = 2, kCounters = 3;

  static int first_capacity(int width, int height) {
    return std::clamp(width * height / 16, 1 << 10, 1 << 20);
  }

  void reserve(int capacity) {
    extrema_.reserve(context, capacity);
    centres_.reserve(context, capacity);
    selection.reserve(capacity);
    capacity_ = capacity;
  }

  [[nodiscard]] List<Extremum> extrema() const {
    return {extrema_.data(), counters_.data() + kExtremumCounter, capacity_};
  }

  void search(const ImageView& image, float threshold) {
    context.fill(counters_.data(), 0, counters_.size_bytes());
    scaler.scale(image, space_.scratch(), space_.pyramid().front());
    search_kernels_.build_pyramid(context, space_.pyramid());
    search_kernels_.search(context,
                           {space_.view(), tiling_, threshold, extrema(), scratch_.data()});
  }

  void describe(const SelectedKeypoints& keypoints) {
    if (!options_.descriptors) return;
    patch_kernels_.describe(context, {space_.view(), weights_, keypoints, options_.root,
                                      selection.results().descriptors});
  }

  SiftOptions options_;
  const SearchKernels& search_kernels_;
  const PatchKernels& patch_kernels_;
  PatchWeights weights_ = patch_weights();
  ScaleSpace space_;
  Tiling tiling_;
  Buffer<std::byte> scratch_;
  int capacity_ = 0;
  Buffer<Extremum> extrema_;
  Buffer<Keypoint> centres_;  // Keypoints before they have orientations.
  Buffer<int> counters_;
  Buffer<int> offered_extrema_;
};

SiftExtractor::SiftExtractor(const Context& context, int width, int height,
                             const SiftOptions& options) {
  check(options);
  check(ImageView::packed(&context, SampleType::uint8, width, height));  // Only for its size.
  state_ = std::make_unique<State>(context, width, height, options);
}

SiftExtractor::~SiftExtractor() = default;

void SiftExtractor::detect(const ImageView& image) { state_->detect(image); }

bool SiftExtractor::grow_if_overflowed() { return state_->grow_if_overflowed(); }

void SiftExtractor::describe(const ImageView& image, std::span<const Keypoint> keypoints) {
  state_->describe(image, keypoints);
}

void SiftExtractor::set_mask(const Image& mask) { state_->scaler.set_mask(mask); }

DeviceFeatures SiftExtractor::features() const { return state_->selection.results(); }

int SiftExtractor::count() const { return state_->selection.count(); }

}  // namespace tiepoint
