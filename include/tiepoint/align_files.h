// Tables and pictures of matches and of alignments.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "tiepoint/align.h"
#include "tiepoint/match.h"
#include "tiepoint/table.h"

namespace tiepoint {

// Writes frame,h00,...,h22,inliers,rms,status. The record gets the device, the frames' size and
// each frame's source.
class TransformWriter {
 public:
  TransformWriter(const std::filesystem::path& path, TableInfo info, const OutputOptions& options);

  void append(const AlignedFrame& result);
  void finish() { table_.finish(); }

 private:
  TableWriter table_;
};

void write_transforms(const std::filesystem::path& path, const Alignments& alignments,
                      const OutputOptions& options = {});

// A table of transforms needs only the columns h00 to h12. If it has `frame`, that must count its
// rows from 0. Throws FileError.
Alignments read_transforms(const std::filesystem::path& path);

// A point that was seen in one frame.
struct Sighting {
  int frame = 0;
  Point place;
};

// The columns frame, x and y of a table.
std::vector<Sighting> read_sightings(const std::filesystem::path& path);

// Writes frame,point,x,y,u,v,status: what lies at (x, y) in the reference is at (x + u, y + v) in
// that frame.
class MovedPointWriter {
 public:
  MovedPointWriter(const std::filesystem::path& path, TableInfo info, const OutputOptions& options);

  // Points of the reference, in every frame.
  void append(const Alignments& alignments, std::span<const Point> points);
  // Points of the frames, in the reference. Throws InputError for a frame that has no transform.
  void append(const Alignments& alignments, std::span<const Sighting> sightings);
  void finish() { table_.finish(); }

 private:
  struct Row {
    int frame;
    int point;
    Point from;
    Point shift;
    Status status;

    static Row of(const Alignment& alignment, std::size_t point, Point from, Point to) {
      return {alignment.frame,
              static_cast<int>(point),
              from,
              {to.x - from.x, to.y - from.y},
              alignment.status};
    }
  };
  void append(const std::vector<Row>& rows);

  TableWriter table_;
};

// Writes x1,y1,x2,y2,distance,inlier, with the fit in the record. Without a model every match is an
// inlier. A name that ends in .txt gives COLMAP's list of the inliers, between the images that
// `info.sources` name.
class MatchWriter {
 public:
  MatchWriter(const std::filesystem::path& path, TableInfo info, const OutputOptions& options);

  // Writes the whole file and gives it its name.
  void write(const Matches& matches);

 private:
  std::optional<TableWriter> table_;
  std::optional<OutputFile> list_;
  std::string list_head_;
};

// The two images side by side, with lines between a sample of the matches. An empty image is drawn
// as a blank one that holds its keypoints.
Image plot_matches(const Image& first, const Image& second, const Matches& matches);

// How the centre of the frames has moved, and how they have turned. Failed frames are marked.
Image plot_drift(const Alignments& alignments);

}  // namespace tiepoint
