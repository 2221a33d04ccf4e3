#include "motion/value_range.h"

#include <cmath>
#include <vector>

#include "core/for_each.h"

namespace tiepoint::block_motion {

ValueRange measure_range(const Context& context, const Plane<const float>& grey) {
  constexpr double kPatches = 1 << 13;
  const int side = 2 + static_cast<int>(std::sqrt(grey.width / kPatches * grey.height));
  const int count = ceil_div(grey.width, side) * ceil_div(grey.height, side);
  const Buffer<ValueRange> measured(context, count, Memory::host);
  for_each(context, count, MeasurePatches{grey, side, measured.data()}, 256);
  context.synchronize();

  // Flat patches, as in a black surround, say nothing about the contrast.
  ValueRange all;
  std::vector<ValueRange> varied;
  for (const ValueRange& patch : measured.span()) {
    all = all.with(patch);
    if (patch.span() > 0) varied.push_back(patch);
  }
  if (varied.empty()) return all;

  // The usual range leaves out the most extreme tenth of the patches at either end.
  const auto tenth = varied.begin() + std::ssize(varied) / 10;
  ValueRange usual;
  std::ranges::nth_element(varied, tenth, std::less(), &ValueRange::low);
  usual.low = tenth->low;
  std::ranges::nth_element(varied, tenth, std::greater(), &ValueRange::high);
  usual.high = tenth->high;
  const double reach = 32 * usual.span();
  return {static_cast<float>(std::max<double>(all.low, usual.low - reach)),
          static_cast<float>(std::min<double>(all.high, usual.high + reach))};
}

Levels levels_for(const ValueRange& range, bool whole_numbers) {
  if (range.low > range.high) return {};
  // The spare levels take the interpolation's overshoot, and let the origin be a round number that
  // seldom changes from one pair to the next.
  constexpr double kUsedLevels = 1 << 15;
  constexpr double kRound = 1 << 13;
  const double least = whole_numbers || range.span() == 0 ? 1 : std::numeric_limits<float>::min();
  const double step = std::exp2(std::ceil(std::log2(std::max(range.span() / kUsedLevels, least))));
  const double origin = (std::floor(range.low / (kRound * step)) - 1) * kRound * step;
  return {static_cast<float>(std::max<double>(origin, std::numeric_limits<float>::lowest())),
          static_cast<float>(step)};
}

}  // namespace tiepoint::block_motion
