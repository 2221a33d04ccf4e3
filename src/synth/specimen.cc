#include <mutex>
#include <utility>

#include "core/buffer.h"
#include "core/fail.h"
#include "core/for_each.h"
#include "synth/options.h"
#include "synth/render.h"
#include "tiepoint/synth.h"

namespace tiepoint {
namespace {

using synth::Speckle;

// One CPU core's time for a pixel.
constexpr double kPixelSeconds = 30e-9;

// Where the keys for one use of a seed start. Uses from kNoise on are the frames' noise.
enum KeyUse : std::uint8_t { kAmplitudes, kRowStarts, kNoise };
std::uint64_t first_key(std::uint64_t seed, std::uint64_t use) {
  return synth::hash(synth::hash(seed) + use);
}

std::vector<float> spot_amplitudes(std::uint64_t seed) {
  const std::uint64_t key = first_key(seed, kAmplitudes);
  std::vector<float> amplitudes(Speckle::kTableSize + Speckle::kTaps);
  for (std::size_t i = 0; i < amplitudes.size(); ++i) {
    amplitudes[i] = synth::normal(key + i % Speckle::kTableSize);
  }
  return amplitudes;
}

std::vector<std::uint32_t> row_starts(std::uint64_t seed) {
  std::uint64_t key = first_key(seed, kRowStarts);
  std::vector<std::uint32_t> starts(Speckle::kTableSize);
  for (std::uint32_t& start : starts) start = synth::hash(key++) % Speckle::kTableSize;
  return starts;
}

std::array<float, Speckle::kTaps> spot_taps() {
  // The squared weights along one axis add up to sqrt(pi / (2 kDecay)).
  const double scale = std::pow(2 * Speckle::kDecay / std::numbers::pi, 0.25);
  std::array<float, Speckle::kTaps> taps{};
  for (int k = 0; k < Speckle::kTaps; ++k) {
    const double distance = k - (Speckle::kTaps - 1) / 2.0;
    taps.at(k) = static_cast<float>(scale * std::exp(-Speckle::kDecay * square(distance)));
  }
  return taps;
}

class SpecimenFrames final : public FrameSource {
 public:
  explicit SpecimenFrames(Specimen specimen) : specimen_(std::move(specimen)) {}

  [[nodiscard]] std::optional<int> size() const override { return specimen_.options().frames; }

  std::optional<Frame> next() override {
    if (next_ == size()) return std::nullopt;
    const auto image = std::make_shared<Image>(specimen_.render(next_));
    return Frame{image->view(), image, fmt::format("synthetic frame {}", next_++)};
  }

 private:
  Specimen specimen_;
  int next_ = 0;
};

}  // namespace

struct Specimen::State {
  SynthOptions options;
  std::unique_ptr<Context> context;
  Buffer<float> amplitudes;
  Buffer<std::uint32_t> row_starts;
  // Guards the context.
  std::mutex mutex;
};

Specimen::Specimen(const SynthOptions& options) : state_(std::make_shared<State>()) {
  check(options);
  const double seconds = kPixelSeconds * options.width * options.height * options.frames;
  state_->options = options;
  state_->options.device = resolve(options.device, seconds);
  state_->context = Context::create(state_->options.device);
  state_->amplitudes = upload(*state_->context, spot_amplitudes(options.seed));
  state_->row_starts = upload(*state_->context, row_starts(options.seed));
}

Image Specimen::render(int frame, Memory where) const {
  const SynthOptions& options = state_->options;
  const Context& context = *state_->context;
  if (where == Memory::cuda && !context.is_cuda()) {
    fail<OptionError>("a frame in GPU memory needs the device cuda; it is cpu");
  }
  const synth::Deformation deformation = synth::deformation_at(options, frame);
  const double sigma = options.speckle_size / 2;
  const int pixels = options.width * options.height;

  const std::scoped_lock lock(state_->mutex);
  const Buffer<std::byte> samples(context, std::size_t{1} * pixels * size_of(options.type));
  for_each(context, pixels,
           synth::RenderPixel{.deformation = deformation,
                              .pattern = options.pattern,
                              .speckle = {state_->amplitudes.data(), state_->row_starts.data(),
                                          1 / (Speckle::kPitchInSigmas * sigma), spot_taps()},
                              .dots = {options.dot_pitch, sigma},
                              .level = options.level,
                              .contrast = options.contrast,
                              .noise = options.noise,
                              .noise_key = first_key(options.seed, std::uint64_t{kNoise} + frame),
                              .width = options.width,
                              .type = options.type,
                              .samples = samples.data()});
  Image image(ImageView::packed(samples.data(), options.type, options.width, options.height, 1,
                                context.memory()),
              samples.owner());
  if (where != context.memory()) {
    image = Image(options.type, options.width, options.height);
    context.copy(image.row(0), samples.data(), samples.size_bytes());
  }
  context.synchronize();
  return image;
}

Point Specimen::truth(int frame, Point point) const {
  const synth::Deformation deformation = synth::deformation_at(state_->options, frame);
  if (deformation.distance_from_centre(point) < deformation.hole_radius) return {kNan, kNan};
  const Point moved = deformation.destination(point);
  return {moved.x - point.x, moved.y - point.y};
}

std::unique_ptr<FrameSource> Specimen::frames() const {
  return std::make_unique<SpecimenFrames>(*this);
}

const SynthOptions& Specimen::options() const { return state_->options; }

}  // namespace tiepoint
