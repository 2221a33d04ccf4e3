#include "tiepoint/parboil.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>

#include "core/fail.h"
#include "io/file_list.h"
#include "io/image_file.h"
#include "tiepoint/sad.h"

namespace tiepoint {
namespace {

namespace fs = std::filesystem;

constexpr int kMacroblock = 16;

Image read_picture(const fs::path& path) {
  if (has_image_name(path)) {
    fail_file(path, "sad reads only Parboil's format; motion reads images");
  }
  Image picture = read_parboil(path);
  if (picture.type() != SampleType::uint8) {
    fail_file(path, "it has samples above 255, whose costs do not fit Parboil's 16-bit output");
  }
  if (picture.width() % kMacroblock != 0 || picture.height() % kMacroblock != 0) {
    fail<InputError>("{}: the picture is {}x{}; Parboil's format needs multiples of {}",
                     path.string(), picture.width(), picture.height(), kMacroblock);
  }
  return picture;
}

}  // namespace

bool is_parboil(const fs::path& path) {
  std::error_code ignored;
  const std::uintmax_t bytes = fs::file_size(path, ignored);
  std::array<std::uint16_t, 2> size{};
  if (extension_of(path) != ".bin" || bytes <= sizeof size) return false;
  InputFile(path).read(size.data(), sizeof size);
  return bytes == sizeof size + std::uintmax_t{2} * size[0] * size[1];
}

Image read_parboil(const fs::path& path) {
  InputFile file(path);
  std::array<std::uint16_t, 2> size{};
  file.read(size.data(), sizeof size);
  const auto [width, height] = size;
  if (width == 0 || height == 0)
    fail<FileError>("{}: the picture is {}x{}", path.string(), width, height);
  file.require_size(sizeof size + std::uint64_t{2} * width * height);
  Image deep(SampleType::uint16, width, height);
  file.read(deep.row(0), deep.size_bytes());
  const std::span samples(deep.row<const std::uint16_t>(0), deep.size_bytes() / 2);
  if (std::ranges::max(samples) > UINT8_MAX) return deep;
  Image bytes(SampleType::uint8, width, height);
  std::ranges::copy(samples, bytes.row<std::uint8_t>(0));
  return bytes;
}

Device run_parboil(const fs::path& reference, const fs::path& current, const fs::path& output,
                   const OutputOptions& options, const Device& device) {
  const Image earlier = read_picture(reference);
  const Image later = read_picture(current);
  if (earlier.width() != later.width() || earlier.height() != later.height()) {
    fail<InputError>("{} is {}x{} but {} is {}x{}", reference.string(), earlier.width(),
                     earlier.height(), current.string(), later.width(), later.height());
  }
  std::optional<OutputFile> file;
  if (!output.empty()) {
    if (later.height() < 2 * kMacroblock) {
      fail<InputError>("{}: the picture is {} pixels high; Parboil's output needs 32 or more",
                       current.string(), later.height());
    }
    OutputOptions guarded = options;
    guarded.inputs.insert(guarded.inputs.end(), {reference, current});
    file.emplace(output, guarded);
  }

  SadTable table(earlier, later, {.device = device});
  const auto [rows, columns, side, type] = table.shape();
  const std::array written = {0, 1, rows / 2 - 1, rows / 2, rows - 2, rows - 1};
  std::array<std::string, written.size()> kept;
  std::string entries(table.shape().row_bytes(), '\0');
  for (int row = 0; row < rows; ++row) {
    table.compute(row, 1, entries.data());
    for (std::size_t slot = 0; file && slot < written.size(); ++slot) {
      if (written.at(slot) == row) kept.at(slot) = entries;
    }
  }
  if (file) {
    const std::array<std::uint32_t, 2> header = {
        static_cast<std::uint32_t>(written.size() * columns), 0};
    file->write({reinterpret_cast<const char*>(header.data()), sizeof header});
    for (const std::string& row : kept) file->write(row);
    file->commit();
  }
  return table.device();
}

}  // namespace tiepoint
