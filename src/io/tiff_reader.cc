// Which directories of a TIFF file are its frames.
#include <algorithm>
#include <utility>
#include <vector>

#include "core/fail.h"
#include "io/hyperstack.h"
#include "io/image_file.h"
#include "io/tiff_session.h"

namespace tiepoint {
namespace {

// Without a memory map, a file that shrinks gives an error and not a signal. Without chopping, a
// frame in one strip takes one read.
constexpr const char* kReadMode = "rmc";
constexpr const char* kReadHeaderMode = "rmch";

struct Directory {
  std::uint64_t offset;
  std::uint64_t width;
  std::uint64_t height;
};

// Every directory but thumbnails: those that are flagged, and those of at most half the size.
// `whole` says whether the chain of directories ended as it should.
std::vector<Directory> list_pages(const TiffSession& tiff, bool& whole) {
  std::vector<Directory> pages;
  Directory largest{};
  do {
    const Directory page{TIFFCurrentDirOffset(tiff.get()),
                         tiff.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH).value_or(0),
                         tiff.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH).value_or(0)};
    const std::uint32_t kind = tiff.tag<std::uint32_t>(TIFFTAG_SUBFILETYPE).value_or(0);
    if ((kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) {
      pages.push_back(page);
      if (page.width * page.height > largest.width * largest.height) largest = page;
    }
    whole = TIFFLastDirectory(tiff.get()) != 0;
  } while (!whole && TIFFReadDirectory(tiff.get()) != 0);
  std::erase_if(pages, [&](const Directory& page) {
    return 2 * page.width <= largest.width + 1 && 2 * page.height <= largest.height + 1 &&
           page.width < largest.width;
  });
  if (pages.empty()) fail_file(tiff.path(), "it holds only a thumbnail");
  return pages;
}

// Inches are left out: 72 or 300 dots an inch is what programs write when they know nothing.
std::optional<PixelSize> resolution_as_size(const TiffSession& tiff, std::string unit) {
  const double x = tiff.tag<float>(TIFFTAG_XRESOLUTION).value_or(0);
  const double y = tiff.tag<float>(TIFFTAG_YRESOLUTION).value_or(0);
  if (!(x > 0 && y > 0) || unit == "pixel") return std::nullopt;
  if (!unit.empty()) return PixelSize{1 / x, 1 / y, std::move(unit)};
  if (tiff.tag<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT) != RESUNIT_CENTIMETER) return std::nullopt;
  return x > 1000 ? PixelSize{1e4 / x, 1e4 / y, "um"} : PixelSize{10 / x, 10 / y, "mm"};
}

class TiffFile final : public ImageFile {
 public:
  TiffFile(std::filesystem::path path, const ReadOptions& options) : path_(std::move(path)) {
    const TiffSession tiff(path_, kReadMode);
    const std::string description = tiff.tag<const char*>(TIFFTAG_IMAGEDESCRIPTION).value_or("");
    from_imagej_ = is_imagej(description);
    bool whole = true;
    pages_ = list_pages(tiff, whole);
    // A broken chain hides an unknown number of pages. One unreadable frame stands for them.
    const int count = static_cast<int>(pages_.size()) + (whole ? 0 : 1);
    const Hyperstack stack = parse_hyperstack(description, count);
    frames_ = select_pages(stack, options);

    const TiffSession first(path_, kReadHeaderMode);
    first.require(TIFFSetSubDirectory(first.get(), pages_.front().offset) != 0);
    pixel_size_ = stack.pixel_size ? stack.pixel_size : resolution_as_size(first, stack.unit);
    contiguous_ = from_imagej_ && whole && pages_.size() == 1 && TIFFIsTiled(first.get()) == 0 &&
                  first.tag<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE;
  }

  [[nodiscard]] int frames() const override { return static_cast<int>(frames_.size()); }
  [[nodiscard]] std::optional<PixelSize> pixel_size() const override { return pixel_size_; }

  [[nodiscard]] Image read(int frame) const override {
    const std::size_t page = frames_.at(frame);
    const bool listed = page < pages_.size();
    if (!listed && !contiguous_) {
      fail<FileError>("{}: the file is cut off after {} pages", path_.string(), pages_.size());
    }
    const TiffSession tiff(path_, kReadHeaderMode);
    tiff.require(TIFFSetSubDirectory(tiff.get(), pages_[listed ? page : 0].offset) != 0);
    // ImageJ's palettes only colour the display: the indices are the measurement.
    if (listed) return decode_directory(tiff, !from_imagej_);
    const std::uint64_t bytes = TIFFScanlineSize64(tiff.get()) * pages_.front().height;
    return decode_raw(tiff, TIFFGetStrileOffset(tiff.get(), 0) + page * bytes);
  }

 private:
  std::filesystem::path path_;
  std::vector<Directory> pages_;
  std::vector<int> frames_;
  std::optional<PixelSize> pixel_size_;
  bool from_imagej_ = false;
  // Over 4 GB, ImageJ writes one directory, and the other pages' pixels straight after its own.
  bool contiguous_ = false;
};

}  // namespace

std::unique_ptr<ImageFile> open_tiff(const std::filesystem::path& path,
                                     const ReadOptions& options) {
  try {
    return std::make_unique<TiffFile>(path, options);
  } catch (const InputError& error) {
    fail<InputError>("{}: {}", path.string(), error.what());
  }
}

}  // namespace tiepoint
