// From the names that a user gives to the files of a series, in order.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "tiepoint/frames.h"

namespace tiepoint {

// Compares runs of digits by their value, so that img2 comes before img10.
bool in_number_order(std::string_view first, std::string_view second);

// Whether the extension is that of an image format which is read, and the file is not hidden.
bool has_image_name(const std::filesystem::path& file);

// Expands folders and patterns and orders the files, with notes on a changed order and on gaps.
// Throws FileError for a name that leads to no file.
SeriesInfo list_files(const std::vector<std::filesystem::path>& names, bool keep_order);

}  // namespace tiepoint
