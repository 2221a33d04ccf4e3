#include <array>
#include <cmath>

#include "core/fail.h"
#include "tiepoint/cpcorr.h"
#include "tiepoint/track.h"

namespace tiepoint {
namespace {

constexpr std::array<std::string_view, 4> kMethodNames = {"affine", "quadratic", "ncc", "cpcorr"};
constexpr std::array<std::string_view, 3> kReferenceNames = {"auto", "first", "previous"};

bool is_finite(const Point& point) { return std::isfinite(point.x) && std::isfinite(point.y); }

void check_roi(const Roi& roi) {
  const auto& [first, last] = roi;
  if (!is_finite(first) || !is_finite(last) || last.x < first.x || last.y < first.y) {
    fail<OptionError>("roi is {},{},{},{}; it must be X0,Y0,X1,Y1 with X0 <= X1 and Y0 <= Y1",
                      first.x, first.y, last.x, last.y);
  }
}

void check_points(const std::vector<Point>& points) {
  if (points.size() > kMaxPoints) {
    fail<OptionError>("there are {} points; the limit is {}", points.size(), kMaxPoints);
  }
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!is_finite(points[i])) {
      fail<OptionError>("point {} is ({}, {}); it must be finite", i, points[i].x, points[i].y);
    }
  }
}

void check_cpcorr(const TrackOptions& options) {
  check(CpcorrOptions{.corrsize = options.subset / 2, .decimals = options.decimals});
  if (options.search || options.reference == TrackReference::previous) {
    fail<OptionError>(
        "{} does not go with method cpcorr, which searches the first frame as far as the subset "
        "reaches",
        options.search ? "search" : "reference previous");
  }
}

}  // namespace

TrackMethod parse_track_method(std::string_view text) {
  return parse_choice<TrackMethod>("method", text, kMethodNames);
}

TrackReference parse_track_reference(std::string_view text) {
  return parse_choice<TrackReference>("reference", text, kReferenceNames);
}

std::string_view name(TrackMethod method) {
  return kMethodNames.at(static_cast<std::size_t>(method));
}

std::string_view name(TrackReference reference) {
  return kReferenceNames.at(static_cast<std::size_t>(reference));
}

void check(const TrackOptions& options) {
  if (options.subset < kMinSubset || options.subset > kMaxSubset || options.subset % 2 == 0) {
    fail<OptionError>("subset is {}; it must be odd, from {} to {}", options.subset, kMinSubset,
                      kMaxSubset);
  }
  if (options.step < 1) fail<OptionError>("step is {}; it must be 1 or more", options.step);
  const int least_search = options.method == TrackMethod::ncc ? 1 : 0;
  if (options.search && *options.search < least_search) {
    fail<OptionError>("search is {}; with method {} it must be {} or more", *options.search,
                      name(options.method), least_search);
  }
  if (options.roi && options.points) {
    fail<OptionError>("roi and points are both given; each of them sets the points alone");
  }
  if (options.method == TrackMethod::cpcorr) check_cpcorr(options);
  if (options.roi) check_roi(*options.roi);
  if (options.points) check_points(*options.points);
}

}  // namespace tiepoint
