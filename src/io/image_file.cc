#include "io/image_file.h"

#include <array>
#include <string_view>
#include <utility>

#include "core/fail.h"
#include "tiepoint/parboil.h"

namespace tiepoint {
namespace {

using namespace std::string_view_literals;

constexpr std::array<std::pair<std::string_view, Format>, 12> kSignatures = {{
    {"II*\0"sv, Format::tiff},
    {"MM\0*"sv, Format::tiff},
    {"II+\0"sv, Format::tiff},
    {"MM\0+"sv, Format::tiff},
    {"\x89PNG", Format::png},
    {"\xFF\xD8\xFF", Format::jpeg},
    {"BM", Format::bmp},
    {"P2", Format::pnm},
    {"P3", Format::pnm},
    {"P5", Format::pnm},
    {"P6", Format::pnm},
    {"\x89HDF", Format::hdf5},
}};

// A file of a format that holds one image.
class SingleImage final : public ImageFile {
 public:
  using Decoder = Image (*)(InputFile&);

  SingleImage(std::filesystem::path path, Decoder decode)
      : path_(std::move(path)), decode_(decode) {}

  [[nodiscard]] Image read(int /*frame*/) const override {
    InputFile file(path_);
    return decode_(file);
  }

 private:
  std::filesystem::path path_;
  Decoder decode_;
};

}  // namespace

Format format_of(const std::filesystem::path& path) {
  const std::string start = InputFile(path).read_up_to(4);
  if (start.empty()) fail_file(path, "the file is empty");
  if (is_parboil(path)) return Format::parboil;
  for (const auto& [signature, format] : kSignatures) {
    if (start.starts_with(signature)) return format;
  }
  return Format::other;
}

std::unique_ptr<ImageFile> open_image_file(const std::filesystem::path& path,
                                           const ReadOptions& options) {
  const Format format = format_of(path);
  if (format == Format::tiff) return open_tiff(path, options);
  if (format == Format::other) {
    fail_file(path, "it is not TIFF, PNG, JPEG, BMP, PNM or HDF5, and a video must be named alone");
  }
  if (options.channel.value_or(0) != 0 || options.slice.value_or(0) != 0) {
    fail<InputError>("{}: it has no channel or slice to choose", path.string());
  }
  switch (format) {
    case Format::hdf5:
      return open_hdf5(path, options.dataset);
    case Format::parboil:
      return std::make_unique<SingleImage>(
          path, [](InputFile& file) { return read_parboil(file.path()); });
    case Format::png:
      return std::make_unique<SingleImage>(path, read_png);
    case Format::jpeg:
      return std::make_unique<SingleImage>(path, read_jpeg);
    case Format::bmp:
      return std::make_unique<SingleImage>(path, read_bmp);
    default:
      return std::make_unique<SingleImage>(path, read_pnm);
  }
}

}  // namespace tiepoint
