#include "image/convert.h"

#include <algorithm>
#include <cstdlib>

#include "core/fail.h"

namespace tiepoint {
namespace {

// The bytes that one axis spans, as offsets from its first element.
struct Extent {
  std::ptrdiff_t low = 0;
  std::ptrdiff_t high = 0;

  void add(int count, std::ptrdiff_t stride) { (stride < 0 ? low : high) += (count - 1) * stride; }
  [[nodiscard]] std::ptrdiff_t size() const { return high - low; }
};

}  // namespace

ImageView ImageLoader::load(const ImageView& image) {
  check(image);
  if (image.memory == context_->memory()) return image;
  if (image.memory == Memory::cuda) {
    fail<InputError>(
        "the image is on a GPU but the device is cpu; use cuda or copy it to the host");
  }

  // The layout is kept, so any strides need one copy. Gaps along the slower axis are left out.
  ImageView loaded = image;
  loaded.memory = context_->memory();
  const bool by_rows = std::abs(image.row_stride) >= std::abs(image.pixel_stride);
  std::ptrdiff_t& line_stride = by_rows ? loaded.row_stride : loaded.pixel_stride;
  const int lines = by_rows ? image.height : image.width;
  Extent line{0, size_of(image.type)};
  line.add(by_rows ? image.width : image.height, by_rows ? image.pixel_stride : image.row_stride);
  line.add(image.channels, image.channel_stride);
  Extent whole = line;
  whole.add(lines, line_stride);
  const std::byte* first = static_cast<const std::byte*>(image.data) + whole.low;

  if (std::abs(line_stride) <= line.size()) {
    staging_.reserve(*context_, whole.size());
    context_->copy(staging_.data(), first, whole.size());
    loaded.data = staging_.data() - whole.low;
    return loaded;
  }
  staging_.reserve(*context_, line.size() * lines);
  context_->copy_rows({staging_.data(), line.size(), first, std::abs(line_stride),
                       static_cast<std::size_t>(line.size()), static_cast<std::size_t>(lines)});
  loaded.data = staging_.data() - line.low + (line_stride < 0 ? (lines - 1) * line.size() : 0);
  line_stride = line_stride < 0 ? -line.size() : line.size();
  return loaded;
}

void to_grey(const Context& context, const ImageView& image, const Plane<float>& grey) {
  TIEPOINT_KERNELS(context, to_grey_cpu, to_grey_cuda)(context, image, grey);
}

}  // namespace tiepoint
