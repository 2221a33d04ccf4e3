#include <zlib.h>

#include <array>
#include <bit>
#include <string>

#include "core/fail.h"
#include "io/image_sink.h"
#include "io/png_session.h"

namespace tiepoint {
namespace {

[[noreturn]] void refuse_series(const OutputFile& file) {
  fail<OptionError>("{}: a PNG holds one image; use .tif, or a name such as frame_%04d.png",
                    file.path().string());
}

class PngSink final : public ImageSink {
 public:
  explicit PngSink(OutputFile& file) : file_(&file) {}

  void write(const Image& image, Status /*status*/) override {
    if (!encoded_.empty()) refuse_series(*file_);
    if (image.type() != SampleType::uint8 && image.type() != SampleType::uint16) {
      fail<OptionError>("{}: a PNG cannot hold {} samples; use .tif", file_->path().string(),
                        name(image.type()));
    }
    constexpr std::array kColourTypes = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                         PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    PngSession(file_->path(), PngSession::Mode::write).run([&](png_structp png, png_infop info) {
      png_set_write_fn(png, &encoded_, append, [](png_structp) {});
      // Noisy images gain little from searching for filters and matches, at ten times the cost.
      png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
      png_set_compression_strategy(png, Z_RLE);
      png_set_IHDR(png, info, image.width(), image.height(), 8 * size_of(image.type()),
                   kColourTypes.at(image.channels() - 1), PNG_INTERLACE_NONE,
                   PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
      png_write_info(png, info);
      if constexpr (std::endian::native == std::endian::little) png_set_swap(png);
      for (int y = 0; y < image.height(); ++y) png_write_row(png, image.row<png_byte>(y));
      png_write_end(png, nullptr);
    });
    file_->write(encoded_);
  }

 private:
  static void append(png_structp png, png_bytep bytes, std::size_t count) {
    static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<char*>(bytes), count);
  }

  OutputFile* file_;
  std::string encoded_;
};

}  // namespace

std::unique_ptr<ImageSink> png_sink(OutputFile& file, const StackInfo& info) {
  if (info.frames.value_or(1) > 1) refuse_series(file);
  return std::make_unique<PngSink>(file);
}

}  // namespace tiepoint
