#include "io/samples.h"

#include <algorithm>
#include <utility>

#include "core/fail.h"

namespace tiepoint {
namespace {

template <class T>
void unpack(const std::byte* packed, int bits, std::span<T> samples) {
  const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
  std::uint64_t window = 0;
  int held = 0;
  for (T& sample : samples) {
    for (; held < bits; held += 8) window = window << 8 | std::to_integer<unsigned>(*packed++);
    held -= bits;
    sample = static_cast<T>(window >> held & mask);
  }
}

template <class T>
std::span<T> samples_of(const Image& image) {
  return {image.row<T>(0), image.size_bytes() / sizeof(T)};
}

template <class Index, class Sample>
void look_up(const Image& indices, std::span<const PaletteEntry> palette, int shift,
             const Image& image) {
  const int channels = image.channels();
  auto* out = image.row<Sample>(0);
  for (const Index index : samples_of<Index>(indices)) {
    if (index >= palette.size()) {
      fail<InputError>("a pixel has colour {} of a palette of {}", index, palette.size());
    }
    *out++ = static_cast<Sample>(palette[index][0] >> shift);
    if (channels == 3) {
      *out++ = static_cast<Sample>(palette[index][1]);
      *out++ = static_cast<Sample>(palette[index][2]);
    }
  }
}

}  // namespace

void unpack_bits(const std::byte* packed, int bits, std::size_t count, SampleType type, void* to) {
  if (type == SampleType::uint8) {
    unpack(packed, bits, std::span(static_cast<std::uint8_t*>(to), count));
  } else if (type == SampleType::uint16) {
    unpack(packed, bits, std::span(static_cast<std::uint16_t*>(to), count));
  } else {
    unpack(packed, bits, std::span(static_cast<std::uint32_t*>(to), count));
  }
}

void swap_bytes(const Image& image) {
  const int size = size_of(image.type());
  if (size == 2) {
    for (auto& sample : samples_of<std::uint16_t>(image)) sample = __builtin_bswap16(sample);
  } else if (size == 4) {
    for (auto& sample : samples_of<std::uint32_t>(image)) sample = __builtin_bswap32(sample);
  } else if (size == 8) {
    for (auto& sample : samples_of<std::uint64_t>(image)) sample = __builtin_bswap64(sample);
  }
}

Image apply_palette(const Image& indices, std::span<const PaletteEntry> palette, SampleType type) {
  const bool grey = std::ranges::all_of(palette, [](const PaletteEntry& colour) {
    return colour[0] == colour[1] && colour[1] == colour[2];
  });
  const bool wide = indices.type() == SampleType::uint16;
  const int shift = grey && !wide && type == SampleType::uint16 ? 8 : 0;
  if (grey && !wide) {
    unsigned ramp = 0;
    while (ramp < palette.size() && std::cmp_equal(palette[ramp][0] >> shift, ramp)) ++ramp;
    if (ramp == 256) return indices;  // The usual case: each entry is its own index.
  }

  Image image(grey || wide ? indices.type() : type, indices.width(), indices.height(),
              grey ? 1 : 3);
  if (wide) {
    look_up<std::uint16_t, std::uint16_t>(indices, palette, shift, image);
  } else if (image.type() == SampleType::uint16) {
    look_up<std::uint8_t, std::uint16_t>(indices, palette, shift, image);
  } else {
    look_up<std::uint8_t, std::uint8_t>(indices, palette, shift, image);
  }
  return image;
}

}  // namespace tiepoint
