// The seam: the tracker's work on pixels, for a whole batch. Kernels only enqueue.
#pragma once

#include <cstddef>

#include "track/field.h"
#include "track/gradient.h"

namespace tiepoint::tracking {

struct SubsetBatch {
  Field field;
  ReferencePlanes references[kReferences];
  void* models;               // A SubsetModel of the kernels' shape function for each point.
  Plane<const float> spline;  // Of the frame; not read by `prepare`.
};

struct Kernels {
  void (*gradients)(const Context&, const ReferencePlanes&);
  // For each point, prepare_subset and refine_subset.
  void (*prepare)(const Context&, const SubsetBatch&);
  void (*refine)(const Context&, const SubsetBatch&);
  std::size_t model_bytes;
};

// For a shape function with 1, 3 or 6 terms.
Kernels cpu_kernels(int terms);
Kernels cuda_kernels(int terms);

}  // namespace tiepoint::tracking
