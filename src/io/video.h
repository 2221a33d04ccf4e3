// Video as a FrameSource: Y4M and raw frames directly, and anything else through ffmpeg.
#pragma once

#include <filesystem>
#include <memory>

#include "tiepoint/io.h"

namespace tiepoint {

// Whether this is for open_video and not for the readers of images. Reads nothing from a stream.
bool is_video(const std::filesystem::path& path, const ReadOptions& options);

// The luma of each frame as it is stored. A video that ends badly has one more frame, whose error
// says how.
std::unique_ptr<FrameSource> open_video(const std::filesystem::path& path,
                                        const ReadOptions& options);

}  // namespace tiepoint
