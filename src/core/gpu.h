// What the rest of core needs from the CUDA runtime. Defined only in builds with CUDA.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/context.h"

namespace tiepoint {

// Fills `gpus`, or `why_no_gpu`.
void list_gpus(Machine& machine);
// Why kernels cannot run on that GPU; empty if they can. Starts CUDA on it.
std::string why_gpu_is_unusable(int index);
// Whether this process has already paid for starting CUDA.
bool gpu_is_started();
std::unique_ptr<Context> create_cuda_context(const Device& device);

}  // namespace tiepoint
