// A series of images, read one at a time.
#pragma once

#include <optional>
#include <string>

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
};

}  // namespace tiepoint
