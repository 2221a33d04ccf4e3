#include "core/launch.cuh"
#include "cpcorr/steps.h"

namespace tiepoint {

TIEPOINT_GPU_STEP(control_points::AddChannel);
TIEPOINT_GPU_STEP(control_points::FindSummits);
TIEPOINT_GPU_STEP(control_points::FitSummits);
TIEPOINT_GPU_STEP(control_points::PlaceWindows);
TIEPOINT_GPU_STEP(control_points::RowHeights);
TIEPOINT_GPU_STEP(control_points::ScoreSummits);

}  // namespace tiepoint
