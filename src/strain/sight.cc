#include "strain/sight.h"

#include "mask/checks.h"

namespace tiepoint::strain {
namespace {

// Lowers a row's distances by those of the row that was done before it, and then along itself.
void spread(std::uint8_t* row, const std::uint8_t* before, int width) {
  const auto lower = [row](int x, int beside) { row[x] = std::min<int>(row[x], beside + 1); };
  if (before != nullptr) {
    for (int x = 0; x < width; ++x) lower(x, before[x]);
    for (int x = 1; x < width; ++x) lower(x, before[x - 1]);
    for (int x = 1; x < width; ++x) lower(x - 1, before[x]);
  }
  for (int x = 1; x < width; ++x) lower(x, row[x - 1]);
  for (int x = width - 1; x > 0; --x) lower(x - 1, row[x]);
}

}  // namespace

Image clearance_of(const Image& mask) {
  const Image distances = binary_mask(mask);
  const auto row = [&](int y) { return distances.row<std::uint8_t>(y); };
  for (std::uint8_t& pixel : std::span(row(0), distances.size_bytes())) pixel *= UINT8_MAX;
  for (int y = 0; y < mask.height(); ++y) {
    spread(row(y), y > 0 ? row(y - 1) : nullptr, mask.width());
  }
  for (int y = mask.height() - 1; y > 0; --y) spread(row(y - 1), row(y), mask.width());
  return distances;
}

}  // namespace tiepoint::strain
