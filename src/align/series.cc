// Aligning and warping whole series.
#include <algorithm>
#include <utility>

#include "align/chain.h"
#include "core/fail.h"
#include "image/convert.h"
#include "series/feed.h"

namespace tiepoint {
namespace {

// One rule for both jobs, so that saved transforms are applied again on the same device.
std::unique_ptr<Context> context_for(const Device& device, const ImageView& first,
                                     std::optional<int> frames) {
  constexpr double kSecondsPerPixel = 2e-8;
  if (!frames || first.memory == Memory::cuda) return Context::create(device);
  return Context::create(resolve(device, kSecondsPerPixel * first.width * first.height * *frames));
}

Frame peek_reference(const FrameSource& frames, FrameSource* again, int index) {
  const auto fail_beyond = [index](int count) {
    fail<InputError>("the reference is frame {}, but there are only {} frames", index, count);
  };
  if (const std::optional<int> count = frames.size(); count && index >= *count) fail_beyond(*count);
  std::optional<Frame> frame = frames.peek(index);
  if (!frame && again != nullptr) {
    for (int count = 0; count <= index; ++count) {
      frame = again->next();
      if (!frame) fail_beyond(count);
    }
  }
  if (!frame) {
    fail<InputError>("the reference is frame {}, but these frames can only be read in order",
                     index);
  }
  if (!frame->error.empty()) throw FileError(frame->error);
  return *std::move(frame);
}

}  // namespace

Alignments align(FrameSource& frames, const AlignOptions& options, bool with_images,
                 const EachAligned& each, FrameSource* again) {
  check(options);
  const int chosen = options.reference.frame;
  Frame reference = chosen > 0 ? peek_reference(frames, again, chosen) : Frame{};
  Frame first = take_first(frames);
  if (chosen == 0) reference = first;
  // Stands in for a frame that could not be read: a transform of NaN reads no pixels.
  const ImageView format = first.pixels;
  const auto context = context_for(options.device, format, frames.size());
  std::optional<alignment::Chain> chain;
  naming_source(reference, [&] {
    chain.emplace(*context, ImageLoader(*context).load(reference.pixels), options);
  });
  reference = {};
  Alignments all{.width = format.width, .height = format.height};

  FrameFeed feed(frames, std::move(first), context->device());
  for (int index = 0; const std::optional<FedFrame> fed = feed.next(); ++index) {
    AlignedFrame result{alignment::failed(Status::unreadable), fed->frame, {}, context->device()};
    const bool readable = fed->frame.error.empty();
    naming_source(fed->frame, [&] {
      if (readable && index == chosen && chosen > 0) chain->restart(fed->pixels);
      if (readable)
        result.alignment = index == chosen ? chain->origin() : chain->align(fed->pixels);
      if (!with_images) return;
      result.aligned =
          chain->warp(readable ? fed->pixels : format, result.alignment.transform, Memory::host);
    });
    context->synchronize();
    result.alignment.frame = index;
    each(result);
    all.frames.push_back(result.alignment);
  }
  return all;
}

void warp(FrameSource& frames, const Alignments& alignments, Extent extent,
          const WarpOptions& options, const EachAligned& each) {
  const int expected = static_cast<int>(alignments.frames.size());
  const auto require_count = [&](int count, std::string_view at_least = "") {
    if (count == expected) return;
    fail<InputError>("there are {} transforms for {}{} frames", expected, at_least, count);
  };
  require_count(frames.size().value_or(expected));
  Frame first = take_first(frames);
  // Stands in for a frame that could not be read: a transform of NaN reads no pixels.
  const ImageView format = first.pixels;
  if (alignments.width > 0 &&
      (alignments.width != format.width || alignments.height != format.height)) {
    fail<InputError>("the transforms are for frames of {}x{}, but these are {}x{}",
                     alignments.width, alignments.height, format.width, format.height);
  }
  std::vector<Transform> transforms(expected);
  std::ranges::transform(alignments.frames, transforms.begin(), &Alignment::transform);
  const Window window = window_for(extent, transforms, format.width, format.height);
  const auto context = context_for(options.device, format, expected);
  Resampler resampler(*context, options);
  const PlaneBuffer<float> grey(*context, format.width, format.height, kSplineBorder);
  const PlaneBuffer<float> spline(*context, format.width, format.height, kSplineBorder);

  FrameFeed feed(frames, std::move(first), context->device());
  int index = 0;
  for (; const std::optional<FedFrame> fed = feed.next(); ++index) {
    if (index == expected) require_count(index + 1, "at least ");
    const bool readable = fed->frame.error.empty();
    AlignedFrame result{readable ? alignments.frames[index] : alignment::failed(Status::unreadable),
                        fed->frame,
                        {},
                        context->device()};
    result.alignment.frame = index;
    result.aligned = naming_source(fed->frame, [&] {
      return resampler.warp(readable ? fed->pixels : format, result.alignment.transform, window,
                            {grey.plane(), spline.plane()}, Memory::host);
    });
    each(result);
  }
  require_count(index);
}

}  // namespace tiepoint
