// The files of the `sad` benchmark in the Parboil suite. docs/motion.md describes them.
#pragma once

#include <filesystem>

#include "tiepoint/device.h"
#include "tiepoint/image.h"
#include "tiepoint/output.h"

namespace tiepoint {

// The picture as uint8, or as uint16 if it has larger samples. Throws FileError.
Image read_parboil(const std::filesystem::path& path);

// Computes the whole table at a range of 16, and writes the six rows of macroblocks that Parboil
// does unless `output` is empty. Returns the device that did the work.
Device run_parboil(const std::filesystem::path& reference, const std::filesystem::path& current,
                   const std::filesystem::path& output, const OutputOptions& options = {},
                   const Device& device = {});

}  // namespace tiepoint
