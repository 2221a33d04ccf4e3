#include "core/team.cuh"
#include "fit/ransac.h"

namespace tiepoint {

TIEPOINT_GPU_TEAM_STEP(StartRansac);
TIEPOINT_GPU_TEAM_STEP(ScoreHypothesis);
TIEPOINT_GPU_TEAM_STEP(RefineChallenger);
TIEPOINT_GPU_TEAM_STEP(JudgeFit);

}  // namespace tiepoint
