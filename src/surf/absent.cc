// Takes the place of SURF in a build that leaves it out.
#include "features/extractor.h"
#include "tiepoint/error.h"

namespace tiepoint {

void check(const SurfOptions& /*options*/) {
  throw OptionError("this build has no SURF, since TIEPOINT_SURF was off; use SIFT");
}

std::unique_ptr<Extractor> make_extractor(const Context& /*context*/, int /*width*/, int /*height*/,
                                          const SurfOptions& options) {
  check(options);
  return nullptr;
}

}  // namespace tiepoint
