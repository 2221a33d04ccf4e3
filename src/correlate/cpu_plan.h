// How the CPU cuts up and multiplies a batch.
#pragma once

#include "correlate/kernels.h"

namespace tiepoint::correlate {

struct CpuPlan {
  Tiling tiling;
  // The size of the Fourier transforms; zero if direct products are cheaper.
  int fft_width = 0;
  int fft_height = 0;
};

// The plan with the fewest estimated cycles, for vectors of `lanes` floats.
CpuPlan plan_for_cpu(const Shape& shape, int searches, int threads, int lanes);

}  // namespace tiepoint::correlate
