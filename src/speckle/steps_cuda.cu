#include "core/launch.cuh"
#include "speckle/steps.h"

namespace tiepoint {

TIEPOINT_GPU_STEP(speckle::RowExtremes);
TIEPOINT_GPU_STEP(speckle::Variogram);

}  // namespace tiepoint
