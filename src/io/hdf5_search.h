// Finding the frames in an HDF5 or NeXus file. These need an Hdf5Lock.
#pragma once

#include <string>

#include "io/hdf5_handle.h"

namespace tiepoint {

// The dataset that NeXus's `default` and `signal` attributes lead to, else Data Exchange's, else
// the only one that could be a stack. Otherwise throws an InputError that lists the choices.
std::string find_stack(const Hdf5File& file);

// What the detector that a NeXus file names writes in its gaps.
InvalidValues detector_gaps(const Hdf5File& file, SampleType type);

}  // namespace tiepoint
