#include "core/launch.cuh"
#include "strain/fit.h"
#include "strain/lattice.h"
#include "strain/scatter.h"

namespace tiepoint {

TIEPOINT_GPU_STEP(strain::FindNeighbours);
TIEPOINT_GPU_STEP(strain::FitStrain<strain::LatticeWindows>);
TIEPOINT_GPU_STEP(strain::FitStrain<strain::ScatterWindows>);

}  // namespace tiepoint
