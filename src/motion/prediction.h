// A frame as its vectors rebuild it from the target, and what is left over.
#pragma once

#include "motion/picture.h"
#include "tiepoint/motion.h"

namespace tiepoint::block_motion {

// Images of zeros, and numbers that are NaN.
Prediction no_prediction(const PictureFormat& format);

struct PredictionJob {
  const Picture& picture;
  Interpolated target;
  const MotionField& field;
  // The field's last and smallest.
  int shape;
  std::optional<double> peak;
};

Prediction predict(const Context& context, const PictureFormat& format, const PredictionJob& job);

}  // namespace tiepoint::block_motion
