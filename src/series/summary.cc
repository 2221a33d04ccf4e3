#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/fail.h"
#include "image/sample.h"
#include "series/feed.h"

namespace tiepoint {
namespace {

template <class T>
void measure(const ImageView& image, SeriesSummary& summary) {
  float low = kInfinity;
  float high = -kInfinity;
  double sum = 0;
  std::int64_t valid = 0;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      const float grey = grey_at<T>(image, x, y);
      if (std::isnan(grey)) continue;
      low = std::min(low, grey);
      high = std::max(high, grey);
      sum += grey;
      ++valid;
    }
  }
  summary.min = valid > 0 ? low : kNan;
  summary.max = valid > 0 ? high : kNan;
  summary.mean = valid > 0 ? sum / static_cast<double>(valid) : kNan;
}

}  // namespace

SeriesSummary summarize(FrameSource& frames) {
  const Frame first = take_first(frames);
  const ImageView& image = first.pixels;
  if (image.memory != Memory::host) fail<InputError>("the image must be in host memory");
  SeriesSummary summary{.frames = frames.size().value_or(1),
                        .width = image.width,
                        .height = image.height,
                        .type = image.type,
                        .channels = image.channels};
  visit(image.type, [&]<class T>(T) { measure<T>(image, summary); });
  if (frames.size()) return summary;
  while (const std::optional<Frame> frame = frames.next()) {
    if (!frame->error.empty()) throw FileError(frame->error);
    ++summary.frames;
  }
  return summary;
}

}  // namespace tiepoint
