#include "sift/extractor.h"

#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "core/replay.h"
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
  State(const Context& context, int width, int height, const SiftOptions& options)
      : context_(context),
        scaler_(context, width, height, options),
        selection_(context, first_capacity(context, width, height), options, kSiftDescriptorLength),
        options_(options),
        search_kernels_(TIEPOINT_KERNELS(context, kSearchCpu, kSearchCuda)),
        patch_kernels_(TIEPOINT_KERNELS(context, kPatchCpu, kPatchCuda)),
        space_(context, width, height, options),
        tiling_(space_.tiling(search_kernels_.tile_width, search_kernels_.tile_height)),
        scratch_(context, search_kernels_.scratch_bytes * context.device().threads),
        counters_(context, kCounters),
        offered_extrema_(context, 1, Memory::host) {
    *offered_extrema_.data() = 0;
    reserve(first_capacity(context, width, height));
  }

  void detect(const ImageView& image) {
    scaler_.read(image, space_.scratch());
    detection_.run(context_, [this] { find_and_describe(); });
  }

  void describe(const ImageView& image, std::span<const Keypoint> keypoints) {
    detection_.reset();
    scaler_.read(image, space_.scratch());
    const SelectedKeypoints given = selection_.keep_all(keypoints);
    search(kInfinity);
    patch_kernels_.orient(context_, {space_.view(), weights_, given.found, {}});
    describe(given);
  }

  bool grow_if_overflowed() {
    const int needed = std::max(*offered_extrema_.data(), selection_.offered());
    if (needed <= capacity_) return false;
    if (needed > kMaxFeatures) {
      fail<InputError>("the image has over {} keypoints; raise the contrast", kMaxFeatures);
    }
    reserve(needed + needed / 8);
    return true;
  }

  void set_mask(const Image& mask) {
    detection_.reset();
    scaler_.set_mask(mask);
  }

  void free_scale_space() { space_ = {}; }

  [[nodiscard]] const Selection& selection() const { return selection_; }

 private:
  // A cache line apart: threads read one while they add to the next.
  static constexpr int kExtremumCounter = 0, kCentreCounter = 16, kFoundCounter = 32,
                       kCounters = 48;

  // On the host, room that is never touched costs nothing. On a GPU, a second search costs little.
  static int first_capacity(const Context& context, int width, int height) {
    return std::clamp(width * height / 16, 1 << 10, context.is_cuda() ? 1 << 20 : 1 << 23);
  }

  void reserve(int capacity) {
    centres_.reserve(context_, capacity);
    selection_.reserve(capacity);
    capacity_ = capacity;
    detection_.reset();
  }

  [[nodiscard]] List<Extremum> extrema() const {
    static_assert(sizeof(Extremum) <= kSiftDescriptorLength);
    return {static_cast<Extremum*>(selection_.spare_memory()), counters_.data() + kExtremumCounter,
            capacity_};
  }

  void find_and_describe() {
    // Rounding errors in flat areas stay below this.
    constexpr float kNoise = 1e-5F;
    const float least_response =
        std::max(static_cast<float>(options_.contrast / options_.layers), kNoise);
    // Interpolation seldom raises an extremum by more than a quarter.
    search(0.8F * least_response);

    const List<Keypoint> found = selection_.list(counters_.data() + kFoundCounter);
    const List<Keypoint> centres{centres_.data(), counters_.data() + kCentreCounter, capacity_};
    search_kernels_.refine(
        context_, {space_.view(), extrema(), least_response, static_cast<float>(options_.edge),
                   scaler_.mask(), options_.upright ? found : centres, offered_extrema_.data()});
    if (!options_.upright) {
      patch_kernels_.orient(context_, {space_.view(), weights_, centres, found});
    }
    describe(selection_.keep_strongest(found));
  }

  void search(float threshold) {
    context_.fill(counters_.data(), 0, counters_.size_bytes());
    scaler_.scale(space_.scratch(), space_.pyramid().front());
    search_kernels_.fill_pyramid(context_, space_.pyramid());
    search_kernels_.search(context_,
                           {space_.view(), tiling_, threshold, extrema(), scratch_.data()});
  }

  void describe(const SelectedKeypoints& keypoints) {
    if (!options_.descriptors) return;
    patch_kernels_.describe(context_, {space_.view(), weights_, keypoints, options_.root,
                                       selection_.results().descriptors});
  }

  const Context& context_;
  IntensityScaler scaler_;
  Selection selection_;
  SiftOptions options_;
  const SearchKernels& search_kernels_;
  const PatchKernels& patch_kernels_;
  PatchWeights weights_ = patch_weights();
  ScaleSpace space_;
  Tiling tiling_;
  Buffer<std::byte> scratch_;
  int capacity_ = 0;
  Buffer<Keypoint> centres_;  // Keypoints before they have orientations.
  Buffer<int> counters_;
  Buffer<int> offered_extrema_;
  Replay detection_;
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

void SiftExtractor::set_mask(const Image& mask) { state_->set_mask(mask); }

void SiftExtractor::retire() { state_->free_scale_space(); }

DeviceFeatures SiftExtractor::features() const { return state_->selection().results(); }

int SiftExtractor::count() const { return state_->selection().count(); }

}  // namespace tiepoint
