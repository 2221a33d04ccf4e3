// Masks from outlines, and from files of either kind. docs/masks.md describes the table.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "tiepoint/frames.h"
#include "tiepoint/geometry.h"
#include "tiepoint/image.h"

namespace tiepoint {

// Of all the outlines of a mask together.
inline constexpr int kMaxCorners = 1 << 16;

// A polygon, or with a radius the circle around its one corner.
struct Outline {
  std::vector<Point> corners;
  double radius = 0;
  bool hole = false;
};

struct ImageSize {
  int width = 0;
  int height = 0;
};

// Throws InputError unless the mask has the image's size.
void check_mask_size(const Image& mask, int width, int height);

// Takes the first frame. Throws if there is none, or it cannot be read.
ImageSize size_of_first(FrameSource& frames);

// Bytes that are 1 where a pixel's centre is in or on some outline and in or on no hole. Holes
// alone are cut from the whole image. Throws InputError for an outline without an area or outside
// the image, and if no pixel is left.
Image draw_mask(std::span<const Outline> outlines, ImageSize size);

// A table with the columns x and y, and optionally polygon, hole and radius.
std::vector<Outline> read_outlines(const std::filesystem::path& path);

// Whether a mask's file is not an image, and so must be a table.
bool holds_outlines(const std::filesystem::path& path);

// An image or a table of outlines, for images of this size, without which only an image can be
// read. Throws FileError, also for a mask that is empty or of another size.
Image read_mask(const std::filesystem::path& path, std::optional<ImageSize> size);

}  // namespace tiepoint
