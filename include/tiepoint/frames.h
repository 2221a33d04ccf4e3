// A series of images, read one at a time.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tiepoint/image.h"

namespace tiepoint {

struct Frame {
  // Empty if the frame could not be read; `error` then says why.
  ImageView pixels;
  // Keeps the pixels alive.
  std::shared_ptr<void> owner;
  // The file, and the page within it if it has several.
  std::string source;
  std::string error;
};

// The distance between neighbouring pixels on the specimen.
struct PixelSize {
  double x = 1;
  double y = 1;
  std::string unit;  // Such as "mm" or "um".
};

struct VideoInfo {
  // How many of a sample's bits are used.
  int bit_depth = 8;
  // So many frames in so many seconds. Nominal where the rate varies, and 25 where none is given.
  int rate_frames = 25;
  int rate_seconds = 1;
};

// What is known about a series before its frames are read.
struct SeriesInfo {
  // The files that are read, which no output may replace.
  std::vector<std::filesystem::path> files;
  // Lines for the user, such as that the names were put in number order.
  std::vector<std::string> notes;
  // As the first file records it.
  std::optional<PixelSize> pixel_size;
  // Only for a video.
  std::optional<VideoInfo> video;
};

// Files, a video or a caller's arrays. The jobs that take one pull frames in order, from one thread
// at a time, and keep only a few, so memory does not grow with the length of the series.
class FrameSource {
 public:
  FrameSource() = default;
  FrameSource(const FrameSource&) = delete;
  FrameSource& operator=(const FrameSource&) = delete;
  virtual ~FrameSource() = default;

  // The number of frames, where it is known before they are read.
  [[nodiscard]] virtual std::optional<int> size() const = 0;
  // The next frame, or nothing after the last.
  virtual std::optional<Frame> next() = 0;
  // A frame out of turn, without moving on. Nothing from a source that can only be read in order.
  [[nodiscard]] virtual std::optional<Frame> peek(int /*index*/) const { return std::nullopt; }
  [[nodiscard]] virtual SeriesInfo info() const { return {}; }
};

struct SeriesSummary {
  int frames = 0;
  // The rest describes the first frame.
  int width = 0;
  int height = 0;
  SampleType type = SampleType::uint8;
  int channels = 0;
  // Of the valid pixels' grey values, as they are analysed. NaN if there are none.
  double min = 0;
  double max = 0;
  double mean = 0;
};

// Takes the first frame, which must be in host memory, and the others only if they must be counted.
SeriesSummary summarize(FrameSource& frames);

}  // namespace tiepoint
