// The options of the commands that find features.
#pragma once

#include "arguments.h"
#include "tiepoint/sift.h"

namespace tiepoint::cli {

// A flag that turns off an option that is on by default.
void declare_off_switch(Arguments& arguments, std::string names, bool& value, std::string help);

// --detector, --max-features, --range, --upright and SIFT's own, but not --mask or --root.
void declare_detector(Arguments& arguments, Detector& detector, SiftOptions& options);

}  // namespace tiepoint::cli
