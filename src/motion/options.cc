#include <array>
#include <cmath>

#include "core/fail.h"
#include "tiepoint/motion.h"
#include "tiepoint/sad.h"

namespace tiepoint {
namespace {

using Names2 = std::array<std::string_view, 2>;
constexpr Names2 kMethods = {"pyramid", "full"};
constexpr Names2 kGoals = {"motion", "prediction"};
constexpr Names2 kCosts = {"sad", "satd"};
constexpr std::array<std::string_view, 3> kTargets = {"next", "previous", "both"};
constexpr std::array<std::string_view, 4> kBlockNames = {"16", "8", "4", "all"};
constexpr std::array kBlocks = {16, 8, 4, kAllBlocks};

void check_within(std::string_view option, int value, int least, int most) {
  if (value < least || value > most) {
    fail<OptionError>("{} is {}; it must be from {} to {}", option, value, least, most);
  }
}

}  // namespace

MotionMethod parse_motion_method(std::string_view text) {
  return parse_choice<MotionMethod>("method", text, kMethods);
}
MotionGoal parse_motion_goal(std::string_view text) {
  return parse_choice<MotionGoal>("goal", text, kGoals);
}
MotionTarget parse_motion_target(std::string_view text) {
  return parse_choice<MotionTarget>("target", text, kTargets);
}
MotionCost parse_motion_cost(std::string_view text) {
  return parse_choice<MotionCost>("cost", text, kCosts);
}
int parse_motion_block(std::string_view text) {
  return kBlocks.at(choice_index("block", text, kBlockNames));
}

std::string_view name(MotionMethod method) { return kMethods.at(static_cast<std::size_t>(method)); }
std::string_view name(MotionGoal goal) { return kGoals.at(static_cast<std::size_t>(goal)); }
std::string_view name(MotionTarget target) { return kTargets.at(static_cast<std::size_t>(target)); }
std::string_view name(MotionCost cost) { return kCosts.at(static_cast<std::size_t>(cost)); }
std::string motion_block_name(int block) {
  return block == kAllBlocks ? std::string(kBlockNames.back()) : std::to_string(block);
}

void check(const MotionOptions& options) {
  parse_motion_block(motion_block_name(options.block));
  check_within("search", options.search, 1, kMaxMotionSearch);
  check_within("distance", options.distance, 1, kMaxMotionDistance);
  if (options.precision != 1 && options.precision != 2 && options.precision != 4) {
    fail<OptionError>("precision is {}; it must be 1, 2 or 4 steps a pixel", options.precision);
  }
  if (!std::isfinite(options.penalty) || options.penalty < 0) {
    fail<OptionError>("penalty is {}; it must be 0 or more", options.penalty);
  }
  if (options.peak && !(std::isfinite(*options.peak) && *options.peak > 0)) {
    fail<OptionError>("peak is {}; it must be more than 0", *options.peak);
  }
}

void check(const SadOptions& options) {
  check_within("search", options.search, 0, kMaxMotionSearch);
}

}  // namespace tiepoint
