#include "mask/grey.h"

#include "core/for_each.h"
#include "image/convert.h"
#include "mask/checks.h"
#include "track/reference.h"

namespace tiepoint {

void apply_mask(const Context& context, const Image& mask, const Plane<float>& grey) {
  check_mask_size(mask, grey.width, grey.height);
  const Image bytes = binary_mask(mask);
  ImageLoader loader(context);
  const PlaneBuffer<float> values(context, grey.width, grey.height);
  to_grey(context, loader.load(bytes), values.plane());
  for_each(context, grey.width * grey.height, tracking::ApplyMask{values.plane(), grey}, 1 << 14);
  context.synchronize();
}

}  // namespace tiepoint
