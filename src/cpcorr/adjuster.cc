#include "cpcorr/adjuster.h"

#include <algorithm>
#include <cmath>

#include "core/for_each.h"
#include "image/convert.h"
#include "mask/grey.h"

namespace tiepoint::control_points {
namespace {

constexpr int kPixelGrain = 1 << 14;

// A CPU thread's surfaces should stay in its cache, and a GPU needs many to be kept busy.
int batch_size_for(const Context& context, const Sizes& sizes, int points) {
  const int threads = context.device().threads;
  const int scores = context.is_cuda() ? 1 << 25 : std::min(threads, 256) << 17;
  return std::min(std::max(scores / square(sizes.surface()), threads), std::max(points, 1));
}

bool box_fits(Point centre, int half, const Plane<const float>& image) {
  return centre.x > half && centre.y > half && centre.x + half <= image.width &&
         centre.y + half <= image.height;
}

Point rounded(Point point) { return {std::round(point.x), std::round(point.y)}; }

}  // namespace

void ScriptGrey::set(const ImageView& image) {
  are_levels_ = (image.type == SampleType::uint8 || image.type == SampleType::uint16) &&
                image.invalid.count == 0;
  const Plane<float>& grey = grey_.plane();
  ImageView channel = image;
  channel.channels = 1;
  to_grey(*context_, channel, grey);
  if (image.channels < 3) return;
  if (spare_.empty()) spare_ = PlaneBuffer<float>(*context_, grey.width, grey.height);
  const bool rounds = image.type != SampleType::float32 && image.type != SampleType::float64;
  for (const bool is_last : {false, true}) {
    channel.data = static_cast<const std::byte*>(channel.data) + image.channel_stride;
    to_grey(*context_, channel, spare_.plane());
    for_each(*context_, grey.width * grey.height, AddChannel{spare_.plane(), grey, is_last, rounds},
             kPixelGrain);
  }
}

void ScriptGrey::apply_mask(const Image& mask) {
  tiepoint::apply_mask(*context_, mask, grey_.plane());
  are_levels_ = false;
}

Adjuster::Adjuster(const Context& context, const CpcorrOptions& options, int points)
    : context_(&context),
      sizes_{options.corrsize},
      steps_per_pixel_(std::pow(10, options.decimals)),
      batch_size_(batch_size_for(context, sizes_, points)),
      correlator_(context),
      host_pairs_(context, points, Memory::host),
      matches_(context, points, Memory::host),
      pairs_(context, batch_size_),
      mosaic_(context, sizes_.surface() + sizes_.padding(),
              batch_size_ * sizes_.surface() + sizes_.padding()),
      searches_(context, batch_size_),
      surfaces_(context, static_cast<std::size_t>(batch_size_) * square(sizes_.surface())),
      row_heights_(context, static_cast<std::size_t>(batch_size_) * sizes_.surface()),
      summits_(context, batch_size_) {}

std::span<const ControlPoint> Adjuster::adjust(std::span<const Point> guesses,
                                               std::span<const Point> fixed_points,
                                               const ScriptGrey& moving, const ScriptGrey& fixed) {
  const int half = sizes_.half;
  results_.resize(guesses.size());
  int count = 0;
  for (std::size_t i = 0; i < guesses.size(); ++i) {
    const Point guess = rounded(guesses[i]);
    const Point anchor = rounded(fixed_points[i]);
    const bool fits = box_fits(guess, half, moving.pixels().floats) &&
                      box_fits(anchor, 2 * half, fixed.pixels().floats);
    results_[i] = {guesses[i], kNan, fits ? Status::ok : Status::edge};
    if (!fits) continue;
    host_pairs_.data()[count++] = {
        static_cast<int>(guess.x) - 1 - half, static_cast<int>(guess.y) - 1 - half,
        static_cast<int>(anchor.x) - 1 - 2 * half, static_cast<int>(anchor.y) - 1 - 2 * half};
  }
  for (int first = 0; first < count; first += batch_size_) {
    match_batch(first, std::min(batch_size_, count - first), moving, fixed);
  }
  context_->synchronize();

  const Match* match = matches_.data();
  for (std::size_t i = 0; i < guesses.size(); ++i) {
    if (results_[i].status != Status::ok) continue;
    const auto [offset, zncc, status] = *match++;
    results_[i] = {guesses[i], zncc, status};
    if (status != Status::ok) continue;
    const Point guess = rounded(guesses[i]);
    const Point anchor = rounded(fixed_points[i]);
    results_[i].position = {guess.x - offset.x + (fixed_points[i].x - anchor.x),
                            guess.y - offset.y + (fixed_points[i].y - anchor.y)};
  }
  return results_;
}

void Adjuster::match_batch(int first, int count, const ScriptGrey& moving,
                           const ScriptGrey& fixed) {
  const Context& context = *context_;
  const int side = sizes_.surface();
  context.copy(pairs_.data(), host_pairs_.data() + first, count * sizeof(Pair));
  for_each(context, count * sizes_.window(),
           PlaceWindows{sizes_, pairs_.data(), fixed.pixels().floats, mosaic_.plane(),
                        searches_.data()});
  const correlate::Batch batch{{sizes_.pattern(), sizes_.pattern(), side, side},
                               moving.pixels(),
                               {mosaic_.plane(), {}, fixed.pixels().are_levels},
                               searches_.data(),
                               count};
  correlator_.score_all(batch, surfaces_.data());
  for_each(context, count * side, RowHeights{side, surfaces_.data(), row_heights_.data()});
  for_each(context, count,
           FindSummits{batch, surfaces_.data(), row_heights_.data(), summits_.data()}, 128);
  for_each(context, 9 * count, ScoreSummits{batch, summits_.data()}, 32);
  for_each(context, count,
           FitSummits{sizes_, steps_per_pixel_, summits_.data(), matches_.data() + first});
}

}  // namespace tiepoint::control_points
