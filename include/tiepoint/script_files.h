// The files of Eberl's MATLAB DIC scripts, in which positions count from 1. Each comes as a pair,
// such as grid_x.dat and grid_y.dat, and is named by the first.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "tiepoint/output.h"
#include "tiepoint/track.h"

namespace tiepoint {

// Whether the name holds "grid_x" and ends in .dat.
bool is_grid_file(const std::filesystem::path& path);
// Whether the name ends in .dat.
bool is_valid_file(const std::filesystem::path& path);
// grid_y.dat for grid_x.dat, and validy.dat for validx.dat.
std::filesystem::path y_file_of(const std::filesystem::path& x_file);

// The points, counted from 0 as everywhere else.
std::vector<Point> read_grid(const std::filesystem::path& grid_x);

// Writes validx.dat and validy.dat, and the grid files beside them unless those hold the points
// already. A row is a point, so every frame stays in memory until the end. If it is destroyed
// before finish(), the frames so far are in NAME.partial.
class ValidWriter {
 public:
  // Throws OptionError unless the method is `cpcorr`.
  ValidWriter(const std::filesystem::path& validx, const TrackOptions& tracking,
              const OutputOptions& options);
  ValidWriter(const ValidWriter&) = delete;
  ValidWriter& operator=(const ValidWriter&) = delete;
  ~ValidWriter();

  void append(const FrameTracks& tracks);
  void finish();

 private:
  void start(const FrameTracks& reference);
  void write_frames();

  std::filesystem::path path_;
  OutputOptions options_;
  double steps_per_pixel_;
  OutputFile x_file_;
  OutputFile y_file_;
  std::optional<OutputFile> grid_x_;
  std::optional<OutputFile> grid_y_;
  // The rounded grid, and then each frame's positions.
  std::vector<std::vector<Point>> frames_;
};

}  // namespace tiepoint
