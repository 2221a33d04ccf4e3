// The options of the commands that find features.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "arguments.h"
#include "tiepoint/sift.h"
#include "tiepoint/surf.h"

namespace tiepoint::cli {

// A flag that turns off an option that is on by default.
void declare_off_switch(Arguments& arguments, std::string names, bool& value, std::string help);

// The detector that --detector chooses, with its options.
class ChosenDetector {
 public:
  // --detector, --max-features, --range, --upright and each detector's own, but not --mask.
  void declare(Arguments& arguments);
  // --root and --no-descriptors, for a command that gives out the descriptors.
  void declare_output(Arguments& arguments);

  // Throws OptionError for an option that is out of range, or that is another detector's.
  void check(const Device& device);
  void set_mask(Image mask) { common_.mask = std::move(mask); }

  [[nodiscard]] DescriptorKind descriptor_kind() const;
  [[nodiscard]] Device device_for(const ImageView& image) const;
  [[nodiscard]] FeaturePlan plan_for(const ImageView& image) const;

 private:
  // Declares arguments that only this detector has.
  void declare_for(Detector owner, const Arguments& own, Arguments& arguments);
  template <class Use>
  auto with_options(const Use& use) const;

  Detector detector_ = Detector::sift;
  FeatureOptions common_;
  SiftOptions sift_;
  SurfOptions surf_;
  // The options that were given, of those that only one detector has.
  std::vector<std::pair<Detector, std::string>> given_;
};

}  // namespace tiepoint::cli
