// The pixels of one TIFF directory, from its strips or tiles. libtiff's RGBA interface would cut
// them to 8 bits.
#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "core/fail.h"
#include "core/host_memory.h"
#include "io/file.h"
#include "io/samples.h"
#include "io/tiff_session.h"

namespace tiepoint {
namespace {

struct Layout {
  SampleType type;
  int bits;
  int channels;
  int photometric;
  bool planar;  // Each channel has strips or tiles of its own.

  [[nodiscard]] bool is_packed() const { return bits != 8 * size_of(type); }
};

SampleType sample_type(const TiffSession& tiff, int bits) {
  const int format = tiff.tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT).value_or(SAMPLEFORMAT_UINT);
  if (format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID) {
    if (bits >= 1 && bits <= 8) return SampleType::uint8;
    if (bits > 8 && bits <= 16) return SampleType::uint16;
    if (bits == 32) return SampleType::uint32;
  } else if (format == SAMPLEFORMAT_INT) {
    if (bits == 8) return SampleType::int8;
    if (bits == 16) return SampleType::int16;
    if (bits == 32) return SampleType::int32;
  } else if (format == SAMPLEFORMAT_IEEEFP) {
    if (bits == 32) return SampleType::float32;
    if (bits == 64) return SampleType::float64;
  }
  fail<FileError>("{}: {}-bit samples of TIFF format {} are not read; save them as float32",
                  tiff.path().string(), bits, format);
}

Layout read_layout(const TiffSession& tiff) {
  const auto tag = [&](std::uint32_t id, int otherwise) -> int {
    return tiff.tag<std::uint16_t>(id).value_or(otherwise);
  };
  const int compression = tag(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  if (TIFFIsCODECConfigured(compression) == 0) {
    fail<FileError>("{}: libtiff lacks its compression, number {}", tiff.path().string(),
                    compression);
  }
  const int bits = tag(TIFFTAG_BITSPERSAMPLE, 1);
  Layout layout{.type = sample_type(tiff, bits),
                .bits = bits,
                .channels = tag(TIFFTAG_SAMPLESPERPIXEL, 1),
                .photometric = tag(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK),
                .planar = tag(TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE};
  if (layout.photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG) {
    tiff.require(TIFFSetField(tiff.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB) != 0);
    layout.photometric = PHOTOMETRIC_RGB;
  }
  if (layout.photometric > PHOTOMETRIC_PALETTE) {
    fail<FileError>("{}: TIFF colour space {} is not read; save it as grey or RGB",
                    tiff.path().string(), layout.photometric);
  }
  const int most_channels = layout.photometric == PHOTOMETRIC_RGB       ? 4
                            : layout.photometric == PHOTOMETRIC_PALETTE ? 1
                                                                        : 2;
  if (layout.channels > most_channels) {
    fail<FileError>("{}: its {} samples a pixel are neither grey nor RGB; save each as a page",
                    tiff.path().string(), layout.channels);
  }
  return layout;
}

int side(const TiffSession& tiff, std::uint32_t id) {
  return static_cast<int>(
      std::min<std::uint32_t>(tiff.tag<std::uint32_t>(id).value_or(0), INT32_MAX));
}

Image allocate(const TiffSession& tiff, const Layout& layout) {
  return {layout.type, side(tiff, TIFFTAG_IMAGEWIDTH), side(tiff, TIFFTAG_IMAGELENGTH),
          layout.channels};
}

// Decodes strips and tiles, here called blocks, into their place in an image.
class BlockReader {
 public:
  BlockReader(const TiffSession& tiff, const Layout& layout, const Image& image)
      : tiff_(&tiff), layout_(layout), image_(image), tiled_(TIFFIsTiled(tiff.get()) != 0) {
    width_ = tiled_ ? side(tiff, TIFFTAG_TILEWIDTH) : image.width();
    height_ = tiled_ ? side(tiff, TIFFTAG_TILELENGTH)
                     : std::min(side(tiff, TIFFTAG_ROWSPERSTRIP), image.height());
    tiff.require(width_ > 0 && height_ > 0 && std::int64_t{width_} * height_ <= kMaxImagePixels);
    channels_ = layout.planar ? 1 : layout.channels;
    row_bytes_ = (std::int64_t{width_} * channels_ * layout.bits + 7) / 8;
    if (tiled_ || layout.is_packed() || channels_ != layout.channels) {
      block_ = allocate_host(row_bytes_ * height_);
      row_.resize(image.view().row_stride);
    }
  }

  void read_all() {
    std::uint32_t index = 0;
    for (int channel = 0; channel < layout_.channels; channel += channels_) {
      for (int top = 0; top < image_.height(); top += height_) {
        for (int left = 0; left < image_.width(); left += width_) read(index++, left, top, channel);
      }
    }
  }

 private:
  void read(std::uint32_t index, int left, int top, int channel) {
    const int rows = std::min(height_, image_.height() - top);
    // Tiles at the edge are stored at full size, but the last strip is not.
    const tmsize_t bytes = row_bytes_ * (tiled_ ? height_ : rows);
    std::byte* decoded = block_ ? static_cast<std::byte*>(block_.get()) : image_.row(top);
    const auto decode = tiled_ ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
    tiff_->require(TIFFGetStrileByteCount(tiff_->get(), index) > 0 &&
                   decode(tiff_->get(), index, decoded, bytes) == bytes);
    if (!block_) return;  // The strip went straight to its place.
    const ImageView& view = image_.view();
    for (int y = 0; y < rows; ++y) {
      place_row(decoded + y * row_bytes_, std::min(width_, view.width - left),
                image_.row(top + y) + left * view.pixel_stride + channel * view.channel_stride);
    }
  }

  void place_row(const std::byte* from, std::size_t pixels, std::byte* to) {
    if (layout_.is_packed()) {
      unpack_bits(from, layout_.bits, pixels * channels_, layout_.type, row_.data());
      from = row_.data();
    }
    const std::size_t pixel_stride = image_.view().pixel_stride;
    if (channels_ == layout_.channels) {
      std::memcpy(to, from, pixels * pixel_stride);
      return;
    }
    visit(layout_.type, [&](auto zero) {
      for (std::size_t x = 0; x < pixels; ++x) {
        std::memcpy(to + x * pixel_stride, from + x * sizeof zero, sizeof zero);
      }
    });
  }

  const TiffSession* tiff_;
  Layout layout_;
  Image image_;
  bool tiled_;
  int width_;
  int height_;
  int channels_;
  std::int64_t row_bytes_;
  std::shared_ptr<void> block_;
  std::vector<std::byte> row_;
};

void invert(const Image& image, int bits) {
  visit(image.type(), [&]<class T>(T) {
    for (T& sample : std::span(image.row<T>(0), image.size_bytes() / sizeof(T))) {
      if constexpr (std::is_floating_point_v<T>) {
        sample = -sample;
      } else {
        sample ^= static_cast<T>((std::uint64_t{1} << bits) - 1);
      }
    }
  });
}

Image look_up(const TiffSession& tiff, const Image& indices, int bits) {
  const std::uint16_t* red = nullptr;
  const std::uint16_t* green = nullptr;
  const std::uint16_t* blue = nullptr;
  tiff.require((indices.type() == SampleType::uint8 || indices.type() == SampleType::uint16) &&
               TIFFGetField(tiff.get(), TIFFTAG_COLORMAP, &red, &green, &blue) != 0);
  std::vector<PaletteEntry> palette(std::size_t{1} << bits);
  std::uint16_t brightest = 0;
  for (std::size_t i = 0; i < palette.size(); ++i) {
    palette[i] = {red[i], green[i], blue[i]};
    brightest = std::max({brightest, red[i], green[i], blue[i]});
  }
  // Some programs write 8-bit entries, although the standard asks for 16.
  return apply_palette(indices, palette, brightest > 255 ? SampleType::uint16 : SampleType::uint8);
}

}  // namespace

Image decode_directory(const TiffSession& tiff, bool use_palette) {
  const Layout layout = read_layout(tiff);
  Image image = allocate(tiff, layout);
  BlockReader(tiff, layout, image).read_all();
  if (layout.photometric == PHOTOMETRIC_MINISWHITE) invert(image, layout.bits);
  if (layout.photometric == PHOTOMETRIC_PALETTE && use_palette) {
    return look_up(tiff, image, layout.bits);
  }
  return image;
}

Image decode_raw(const TiffSession& tiff, std::uint64_t offset) {
  const Layout layout = read_layout(tiff);
  tiff.require(!layout.is_packed() && (!layout.planar || layout.channels == 1));
  Image image = allocate(tiff, layout);
  InputFile file(tiff.path());
  file.seek(offset);
  file.read(image.row(0), image.size_bytes());
  if (TIFFIsByteSwapped(tiff.get()) != 0) swap_bytes(image);
  if (layout.photometric == PHOTOMETRIC_MINISWHITE) invert(image, layout.bits);
  return image;
}

}  // namespace tiepoint
