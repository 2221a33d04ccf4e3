#pragma once

#include "synth/deformation.h"
#include "tiepoint/synth.h"

namespace tiepoint::synth {

// The motion that the options give that frame. Throws OptionError if it folds the specimen over.
Deformation deformation_at(const SynthOptions& options, int frame);

}  // namespace tiepoint::synth
