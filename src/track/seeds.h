// Seeds: matched features with the local motion that the matches around them agree on.
#pragma once

#include <algorithm>
#include <array>

#include "fit/fitter.h"
#include "fit/minimal.h"
#include "track/field.h"

namespace tiepoint::tracking {

struct Seed {
  Position place;  // In the reference.
  LocalMotion motion;
  bool good;
};

// Tries the affine map through a match and each two of its nearest, and keeps the one that suits
// the rest of them best. Being local, this follows separate pieces and uneven strain.
struct FitSeeds {
  static constexpr int kNearest = 10;
  static constexpr int kLeastAgreeing = 5;
  static constexpr double kTolerance = 2.5;
  PairList matches;
  float scale;  // Of the image to the one that the features came from.
  Seed* seeds;

  // Keypoints at one place, which differ only in orientation or scale, count once.
  [[nodiscard]] TIEPOINT_HD int find_nearest(const Point& centre,
                                             std::array<PointPair, kNearest>& nearest) const {
    std::array<double, kNearest> distances{};
    int found = 0;
    for (int i = 0; i < *matches.count; ++i) {
      const double distance = squared_distance(matches.pairs[i].from, centre);
      if (found == kNearest && distance >= distances[found - 1]) continue;
      bool seen = distance < square(kTolerance);
      for (int k = 0; k < found; ++k) {
        seen =
            seen || squared_distance(nearest[k].from, matches.pairs[i].from) < square(kTolerance);
      }
      if (seen) continue;
      int place = 0;
      while (place < found && distances[place] < distance) ++place;

      found = std::min(found + 1, int{kNearest});
      for (int k = found - 1; k > place; --k) {
        distances[k] = distances[k - 1];
        nearest[k] = nearest[k - 1];
      }
      distances[place] = distance;
      nearest[place] = matches.pairs[i];
    }
    return found;
  }

  TIEPOINT_HD void operator()(int index) const {
    Seed& seed = seeds[index] = {};
    if (index >= *matches.count) return;
    const PointPair own = matches.pairs[index];
    std::array<PointPair, kNearest> nearest;
    const int count = find_nearest(own.from, nearest);
    double least_cost = kInfinity;
    for (int a = 0; a < count; ++a) {
      for (int b = 0; b < a; ++b) {
        Transform map;
        if (!solve_minimal(Model::affine, {own, nearest[a], nearest[b]}, kTolerance, map)) continue;
        int agreeing = 1;
        double cost = 0;
        for (int i = 0; i < count; ++i) {
          const double error = squared_distance(map(nearest[i].from), nearest[i].to);
          agreeing += error < square(kTolerance) ? 1 : 0;
          cost += std::min(error, square(kTolerance));
        }
        if (agreeing < kLeastAgreeing || cost >= least_cost || map.determinant() < 0) continue;
        least_cost = cost;
        seed = {{static_cast<float>(own.from.x) * scale, static_cast<float>(own.from.y) * scale},
                LocalMotion::of(map, own.from),
                true};
        seed.motion.u *= scale;
        seed.motion.v *= scale;
      }
    }
  }
};

// Starts the lost points of one reference from their nearest seed.
struct FollowSeeds {
  Field field;
  int reference;
  const Seed* seeds;
  const int* count;

  TIEPOINT_HD void operator()(int index) const {
    // Among very many points a share is enough: waves reach the rest.
    if (index % (field.count / 32768 | 1) != 0) return;
    const Site& site = field.sites[index];
    if (!field.is_lost(index) || site.reference != reference) return;
    float least = kInfinity;
    LocalMotion start;
    for (int i = 0; i < *count; ++i) {
      const float dx = static_cast<float>(site.x) + site.offset.x - seeds[i].place.x;
      const float dy = static_cast<float>(site.y) + site.offset.y - seeds[i].place.y;
      if (seeds[i].good && dx * dx + dy * dy < least) {
        least = dx * dx + dy * dy;
        start = seeds[i].motion.at(dx, dy);
      }
    }
    if (least < kInfinity) field.retry(index, site.base.then(start));
  }
};

}  // namespace tiepoint::tracking
