// The seam between SURF and the devices.
#pragma once

#include "surf/descriptor.h"
#include "surf/search.h"

namespace tiepoint::surf_detail {

// Fills an integral image and its survey. Bands of rows are summed side by side, each starting from
// the sums of the columns above it.
struct Integrate {
  Plane<const float> image;
  Integral integral;
  Wide* column_sums;  // Scratch: a row for each band.
};

struct SumKernels {
  int band_height;
  void (*integrate)(const Context& context, const Integrate& integrate);
  void (*average)(const Context& context, const Average& average);
};

struct SearchKernels {
  int tile_width;
  int tile_height;
  void (*search)(const Context& context, const Search& search);
};

extern const SumKernels kSumsCpu, kSumsCuda;
extern const SearchKernels kSearchCpu, kSearchCuda;

void describe_cpu(const Context& context, const Describe& describe);
void describe_cuda(const Context& context, const Describe& describe);

}  // namespace tiepoint::surf_detail
