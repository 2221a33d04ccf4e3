// The public calls: checks, and the way from host arrays to a Matcher and back.
#include "tiepoint/match.h"

#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "match/matcher.h"

namespace tiepoint {
namespace {

int descriptor_count(const FeaturesView& features) {
  const std::size_t values = features.bytes.size() + features.floats.size();
  const int length = features.descriptor_length;
  if (values == 0 && features.keypoints.empty()) return 0;
  if (length == 0) fail<InputError>("the features have no descriptors, so they cannot be matched");
  if (length < 0 || length > kMaxDescriptorLength) {
    fail<InputError>("the descriptors have {} values each; the limit is {}", length,
                     kMaxDescriptorLength);
  }
  if (values % length != 0 || (!features.bytes.empty() && !features.floats.empty())) {
    fail<InputError>("{} bytes and {} floats are not descriptors of length {}",
                     features.bytes.size(), features.floats.size(), length);
  }
  if (values / length > kMaxDescriptors) {
    fail<InputError>("there are {} descriptors; the limit is {}", values / length, kMaxDescriptors);
  }
  const auto bad =
      std::ranges::find_if_not(features.floats, [](float x) { return std::isfinite(x); });
  if (bad != features.floats.end()) {
    fail<InputError>("descriptor {} holds {}, which is not a finite number",
                     (bad - features.floats.begin()) / length, *bad);
  }
  return static_cast<int>(values / length);
}

// Floats may be bytes in all but type, as OpenCV's SIFT descriptors are.
bool fits_bytes(const FeaturesView& features) {
  return features.descriptor_length <= kByteLength &&
         std::ranges::all_of(features.floats, [](float value) {
           return value >= 0 && value <= 255 && value == std::trunc(value);
         });
}

template <class T>
Buffer<T> upload_descriptors(const Context& context, const FeaturesView& features) {
  std::vector<T> values(features.bytes.begin(), features.bytes.end());
  values.insert(values.end(), features.floats.begin(), features.floats.end());
  return upload(context, values);
}

// Two sets of features, checked and copied to a device that suits the job.
class Job {
 public:
  Job(const FeaturesView& first, const FeaturesView& second, const Device& device) {
    const std::vector counts = {descriptor_count(first), descriptor_count(second)};
    if (counts[0] > 0 && counts[1] > 0 && first.descriptor_length != second.descriptor_length) {
      fail<InputError>("descriptors of length {} cannot be matched with ones of length {}",
                       first.descriptor_length, second.descriptor_length);
    }
    const int length = std::max(1, (counts[0] > 0 ? first : second).descriptor_length);
    const bool floats = !fits_bytes(first) || !fits_bytes(second);
    const double seconds_per_pair = floats ? 4e-11 * length : 1e-9;
    context_ = Context::create(resolve(device, seconds_per_pair * counts[0] * counts[1]));
    counts_ = upload(*context_, counts);
    for (int side = 0; side < 2; ++side) {
      const FeaturesView& features = side == 0 ? first : second;
      const auto keypoints =
          upload(*context_, std::vector(features.keypoints.begin(), features.keypoints.end()));
      owners_.push_back(keypoints.owner());
      owners_.push_back(floats ? upload_descriptors<float>(*context_, features).owner()
                               : upload_descriptors<std::uint8_t>(*context_, features).owner());
      lists.at(side) = {.keypoints = keypoints.data(),
                        .descriptors = owners_.back().get(),
                        .floats = floats,
                        .length = length,
                        .count = counts_.data() + side,
                        .capacity = counts[side]};
    }
  }

  [[nodiscard]] const Context& context() const { return *context_; }

  std::array<FeatureList, 2> lists;

 private:
  std::unique_ptr<Context> context_;
  Buffer<int> counts_;
  std::vector<std::shared_ptr<void>> owners_;
};

FitOptions fit_options(const MatchOptions& options) {
  return {.model = options.model.value_or(Model::rigid),
          .threshold = options.threshold,
          .max_iterations = options.max_iterations,
          .seed = options.seed};
}

}  // namespace

void check(const MatchOptions& options) {
  if (!(options.ratio > 0 && options.ratio <= 1)) {
    fail<OptionError>("ratio is {}; it must be above 0 and at most 1", options.ratio);
  }
  if (options.max_shift && !(*options.max_shift >= 0)) {
    fail<OptionError>("max_shift is {}; it must be 0 or more pixels", *options.max_shift);
  }
  check(fit_options(options));
}

std::vector<Neighbours> nearest_neighbours(const FeaturesView& queries,
                                           const FeaturesView& candidates, const Device& device) {
  const Job job(queries, candidates, device);
  Matcher matcher(job.context());
  const TwoNearest* nearest = matcher.find_nearest(job.lists[0], job.lists[1]);
  std::vector<Neighbours> result;
  for (const auto& [first, second] : download(job.context(), nearest, job.lists[0].capacity)) {
    result.push_back(
        {{index_of(first), index_of(second)},
         {std::sqrt(squared_distance_of(first)), std::sqrt(squared_distance_of(second))}});
  }
  return result;
}

Matches match(const FeaturesView& first, const FeaturesView& second, const MatchOptions& options) {
  check(options);
  if (!options.root && first.root != second.root) {
    fail<InputError>("one set of descriptors is RootSIFT and the other plain; leave root on");
  }
  Job job(first, second, options.device);
  for (int side = 0; side < 2; ++side) {
    const FeaturesView& features = side == 0 ? first : second;
    FeatureList& list = job.lists.at(side);
    if (std::cmp_not_equal(features.keypoints.size(), list.capacity)) {
      fail<InputError>("there are {} keypoints but {} descriptors", features.keypoints.size(),
                       list.capacity);
    }
    list.take_root = options.root && !features.root && !list.floats && list.length == kByteLength;
  }

  const Context& context = job.context();
  Matcher matcher(context);
  const PairList list = matcher.match(job.lists[0], job.lists[1], options);
  const int count = download(context, list.count, 1).front();
  Matches result{.matches = download(context, matcher.matches(), count),
                 .pairs = download(context, list.pairs, count),
                 .device = context.device()};
  if (options.model) {
    Fitter fitter(context);
    fitter.fit(list, fit_options(options));
    result.fit = fitter.download(count);
  }
  return result;
}

}  // namespace tiepoint
