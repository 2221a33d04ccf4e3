// Image files as a FrameSource.
#pragma once

#include <memory>

#include "tiepoint/io.h"

namespace tiepoint {

// The frames of `series.files` that `options` select, decoded ahead on several threads.
std::unique_ptr<FrameSource> open_file_series(SeriesInfo series, const ReadOptions& options);

}  // namespace tiepoint
