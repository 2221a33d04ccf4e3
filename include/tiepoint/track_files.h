// Tables of displacements: those that were measured, and a synthetic specimen's true ones.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tiepoint/strain.h"
#include "tiepoint/synth.h"
#include "tiepoint/table.h"
#include "tiepoint/track.h"

namespace tiepoint {

struct ScaleOptions {
  // The side of a pixel on the specimen. With it a table also has its lengths in `unit`.
  std::optional<double> pixel_size;
  // Letters alone, because it ends the names of those columns, as in u_mm.
  std::string unit = "mm";
};

// Throws OptionError for a size that is not positive or a unit that cannot be part of a name.
void check(const ScaleOptions& scale);

// Writes frame,point,x,y,u,v,zncc,sigma,status and, with a pixel size, x,y,u,v,sigma again in its
// unit. The record gets the device, the sizes of the image and the grid, and each frame's source.
class TrackWriter {
 public:
  TrackWriter(const std::filesystem::path& path, const ScaleOptions& scale, TableInfo info,
              const OutputOptions& options, int threads = 0, bool with_strain = false);

  // Keeps the tracker's mask in the record, for strain to be found from the file.
  void record_mask(const Image& mask);
  // Takes what tiepoint::track hands its callback, and `with_strain` that frame's strain, which
  // adds exx,eyy,exy,e1,e2,von_mises,strain_status.
  void append(const Tracker& tracker, const Frame& frame, const FrameStrains* strains = nullptr);
  void finish() { table_.finish(); }

 private:
  std::optional<double> pixel_size_;
  TableWriter table_;
  std::vector<std::int32_t> point_numbers_;
};

struct TruthOptions {
  // The spacing of a grid that starts at (0, 0).
  int step = 10;
  // Points instead of that grid.
  std::optional<std::vector<Point>> points;
};

// Writes frame,point,x,y,u,v.
class TruthWriter {
 public:
  TruthWriter(const std::filesystem::path& path, Specimen specimen, const TruthOptions& truth,
              TableInfo info, const OutputOptions& options);

  void append(int frame);
  void finish() { table_.finish(); }

 private:
  Specimen specimen_;
  std::vector<Point> points_;
  TableWriter table_;
};

}  // namespace tiepoint
