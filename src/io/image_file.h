// The frames of one file, whatever its format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "io/file.h"
#include "tiepoint/io.h"

namespace tiepoint {

enum class Format : std::uint8_t { tiff, png, jpeg, bmp, pnm, hdf5, parboil, other };

// From the file's first bytes, whatever its name. Throws FileError if it cannot be opened.
Format format_of(const std::filesystem::path& path);

// Whether the name ends in .bin, and the length is what the first four bytes say as a size.
bool is_parboil(const std::filesystem::path& path);

// Keeps no file open, so a series may hold any number, and several threads may read at once.
class ImageFile {
 public:
  ImageFile() = default;
  ImageFile(const ImageFile&) = delete;
  ImageFile& operator=(const ImageFile&) = delete;
  virtual ~ImageFile() = default;

  [[nodiscard]] virtual int frames() const { return 1; }
  // Throws FileError, or InputError for pixels that no Image can hold.
  [[nodiscard]] virtual Image read(int frame) const = 0;
  [[nodiscard]] virtual std::optional<PixelSize> pixel_size() const { return std::nullopt; }
};

// Throws FileError for a file that cannot be read, and InputError for a stack that `options` do not
// pick one series from.
std::unique_ptr<ImageFile> open_image_file(const std::filesystem::path& path,
                                           const ReadOptions& options);

// The formats.
std::unique_ptr<ImageFile> open_tiff(const std::filesystem::path& path, const ReadOptions& options);
// An empty `dataset` is looked for.
std::unique_ptr<ImageFile> open_hdf5(const std::filesystem::path& path, const std::string& dataset);
Image read_png(InputFile& file);
Image read_jpeg(InputFile& file);
Image read_bmp(InputFile& file);
Image read_pnm(InputFile& file);

}  // namespace tiepoint
