#pragma once

#include <filesystem>
#include <vector>

#include "tiepoint/geometry.h"

namespace tiepoint {

// The grid_x.dat that belongs to a validx.dat.
std::filesystem::path grid_file_of(const std::filesystem::path& validx);

// For each of `points` points, its position in each frame after the first, counted from 1.
std::vector<std::vector<Point>> read_valid(const std::filesystem::path& validx, std::size_t points);

}  // namespace tiepoint
