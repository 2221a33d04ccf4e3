#include "track/repeats.h"

#include "core/for_each.h"

namespace tiepoint::tracking {

void find_repeats(const Context& context, correlate::Correlator& correlator, const Field& field,
                  const std::vector<Position>& places, const correlate::Pixels& reference) {
  // Smaller probes than this would find chance likenesses in any speckle.
  constexpr int kLeastSide = 31;
  const int side = std::min({std::max(field.subset, kLeastSide), field.width, field.height});
  const Cells cells(context, places, 3.0 * side, 0);
  const int count = cells.map().columns * cells.map().rows;
  const Buffer<correlate::Search> searches(context, count);
  const Buffer<correlate::Peak> peaks(context, count);
  for_each(context, count, AimProbes{field, cells.map(), side, searches.data()});
  const correlate::Shape shape{side, side, 2 * side + 1, 2 * side + 1};
  correlator.find_peaks({shape, reference, reference, searches.data(), count, 1 - kLeastCopy},
                        peaks.data());
  for_each(context, field.count, MarkRepeats{field, cells.map(), side, peaks.data()});
  context.synchronize();
}

}  // namespace tiepoint::tracking
