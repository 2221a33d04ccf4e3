#include "core/launch.cuh"
#include "synth/render.h"

namespace tiepoint {

TIEPOINT_GPU_STEP(synth::RenderPixel);

}  // namespace tiepoint
