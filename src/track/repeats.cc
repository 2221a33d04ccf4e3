#include "track/repeats.h"

#include "core/for_each.h"
#include "image/pyramid.h"

namespace tiepoint::tracking {

void find_repeats(const Context& context, correlate::Correlator& correlator, const Field& field,
                  const std::vector<Position>& places, const correlate::Pixels& reference) {
  // Smaller probes than this would find chance likenesses in any speckle.
  constexpr int kLeastSide = 31;
  const auto probe = [&](int level, const correlate::Pixels& image, int wanted_side) {
    const int width = image.floats.width;
    const int height = image.floats.height;
    const int side = std::min({wanted_side, width, height});
    const Cells cells(context, places, (level == 0 ? 3 : 2) * side << level, 0);
    const int count = cells.map().columns * cells.map().rows;
    const Buffer<correlate::Search> searches(context, count);
    const Buffer<correlate::Peak> peaks(context, count);
    const Probes probes{field,  cells.map(), level,           width,
                        height, side,        searches.data(), peaks.data()};
    for_each(context, count, AimProbes{probes});
    const correlate::Shape shape{side, side, 2 * side + 1, 2 * side + 1};
    correlator.find_peaks({shape, image, image, searches.data(), count, 1 - kLeastCopy},
                          peaks.data());
    for_each(context, field.count, MarkRepeats{probes});
    context.synchronize();
  };
  probe(0, reference, std::max(field.subset, kLeastSide));
  if (std::min(field.width, field.height) < 4 * kLeastSide) return;
  Pyramid pyramid(context, field.width, field.height, 2);
  pyramid.build(reference.floats);
  probe(2, {pyramid.level(2)}, kLeastSide);
}

}  // namespace tiepoint::tracking
