// An .npy file is a magic string, two bytes of version, the length of the header in two bytes (four
// from version 2), the header as a Python dictionary, and the values.
#include "io/npz.h"

#include <minizip/unzip.h>
#include <minizip/zip.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "core/fail.h"
#include "core/portable.h"
#include "io/file.h"

namespace tiepoint {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
// The library counts the bytes of one call in an int.
constexpr std::size_t kPiece = 1 << 20;

// NumPy's name of a little-endian type, such as "<f4".
template <class T>
std::string type_code() {
  const char kind = std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> ? 'i' : 'u';
  return fmt::format("{}{}{}", sizeof(T) == 1 ? '|' : '<', kind, sizeof(T));
}

// What follows a key in the header, from its first `open` up to `close`.
std::string_view field_of(std::string_view header, std::string_view key, char open, char close) {
  const std::size_t at = header.find(key);
  const std::size_t first = at == std::string_view::npos ? at : header.find(open, at + key.size());
  if (first == std::string_view::npos) return {};
  header.remove_prefix(first + 1);
  return header.substr(0, header.find(close));
}

std::vector<std::size_t> shape_of(std::string_view header) {
  std::vector<std::size_t> shape;
  const std::string_view text = field_of(header, "'shape'", '(', ')');
  for (const char* at = text.begin(); at < text.end(); ++at) {
    std::size_t size = 0;
    const auto [end, error] = std::from_chars(at, text.end(), size);
    if (error == std::errc{}) shape.push_back(size);
    at = end;
  }
  return shape;
}

template <class... Types, class Visitor>
bool visit_type_code(std::string_view code, const Visitor& visitor) {
  return ((code == type_code<Types>() && (visitor(Types{}), true)) || ...);
}

}  // namespace

NpzWriter::NpzWriter(const OutputFile& file)
    : path_(file.path()),
      zip_(zipOpen64(file.partial_path().c_str(), APPEND_STATUS_CREATE),
           [](void* zip) { return zipClose(zip, nullptr); }) {
  if (!zip_) fail_errno(path_);
}

void NpzWriter::add(std::string_view name, SampleType type, const std::vector<std::size_t>& shape,
                    std::span<const std::byte> values) {
  add_member(name, visit(type, []<class T>(T) { return type_code<T>(); }), shape, values);
}

void NpzWriter::add_text(std::string_view name, std::string_view text) {
  add_member(name, fmt::format("|S{}", text.size()), {}, std::as_bytes(std::span(text)));
}

void NpzWriter::add_member(std::string_view name, std::string_view type,
                           const std::vector<std::size_t>& shape,
                           std::span<const std::byte> values) {
  std::string sizes;
  for (const std::size_t size : shape) sizes += fmt::format("{},", size);
  // With the ten bytes before it, a header of this length aligns the values.
  constexpr char kLength = 118;
  const std::string header = fmt::format(
      "{}\1{}{}{}{:<{}}\n", kMagic, '\0', kLength, '\0',
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({})}}", type, sizes),
      kLength - 1);

  const auto require = [&](int status) {
    if (status != ZIP_OK) fail_errno(path_);
  };
  // A fixed date, the earliest that a zip can hold, so that equal arrays give equal files.
  const zip_fileinfo date{.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
  require(zipOpenNewFileInZip64(zip_.get(), fmt::format("{}.npy", name).c_str(), &date, nullptr, 0,
                                nullptr, 0, nullptr, /*method=*/0, /*level=*/0,
                                /*zip64=*/values.size() > INT32_MAX));
  require(zipWriteInFileInZip(zip_.get(), header.data(), header.size()));
  for (std::size_t at = 0; at < values.size(); at += kPiece) {
    require(zipWriteInFileInZip(zip_.get(), &values[at], std::min(kPiece, values.size() - at)));
  }
  require(zipCloseFileInZip(zip_.get()));
}

void NpzWriter::finish() {
  if (zipClose(zip_.release(), nullptr) != ZIP_OK) fail_errno(path_);
}

NpzReader::NpzReader(std::filesystem::path path)
    : path_(std::move(path)), zip_(unzOpen64(InputFile(path_).path().c_str()), unzClose) {
  if (!zip_) fail_file(path_, "it is not an .npz archive, or is cut off");
}

void NpzReader::fail_array(std::string_view name, std::string_view cause) const {
  fail_file(path_, fmt::format("the array {} {}", name, cause));
}

std::optional<NpzReader::Member> NpzReader::read_member(std::string_view name) {
  constexpr int kIgnoreCase = 2;
  if (unzLocateFile(zip_.get(), fmt::format("{}.npy", name).c_str(), kIgnoreCase) != UNZ_OK)
    return {};
  std::string bytes;
  std::string piece(kPiece, '\0');
  int count = unzOpenCurrentFile(zip_.get());
  while (count >= 0 && (count = unzReadCurrentFile(zip_.get(), piece.data(), kPiece)) > 0) {
    bytes.append(piece, 0, count);
  }
  constexpr std::size_t kLengthAt = kMagic.size() + 2;
  if (count < 0 || unzCloseCurrentFile(zip_.get()) != UNZ_OK || !bytes.starts_with(kMagic) ||
      bytes.size() < kLengthAt + 4) {
    fail_array(name, "is damaged");
  }
  const std::size_t length_bytes = bytes[kMagic.size()] == 1 ? 2 : 4;
  std::size_t length = 0;
  std::memcpy(&length, &bytes[kLengthAt], length_bytes);
  std::string header = bytes.substr(kLengthAt + length_bytes, length);
  bytes.erase(0, kLengthAt + length_bytes + length);
  return Member{std::move(header), std::move(bytes)};
}

std::optional<std::string> NpzReader::text(std::string_view name) {
  std::optional<Member> member = read_member(name);
  return member ? std::optional(std::move(member->values)) : std::nullopt;
}

std::optional<NpzReader::Numbers> NpzReader::numbers(std::string_view name) {
  const std::optional<Member> member = read_member(name);
  if (!member) return {};
  Numbers numbers{shape_of(member->header)};
  if (numbers.shape.size() > 2) fail_array(name, "has more than two axes");
  const std::size_t rows = numbers.shape.empty() ? 1 : numbers.shape[0];
  const std::size_t columns = numbers.shape.size() < 2 ? 1 : numbers.shape[1];
  const bool by_columns = field_of(member->header, "'fortran_order'", ' ', ',') == "True";

  const auto convert = [&]<class T>(T value) {
    if (std::max(rows, columns) > INT32_MAX ||
        rows * columns != member->values.size() / sizeof(T)) {
      fail_array(name, "does not have the size that its shape gives");
    }
    numbers.values.resize(rows * columns);
    for (std::size_t i = 0; i < numbers.values.size(); ++i) {
      std::memcpy(&value, &member->values[i * sizeof(T)], sizeof(T));
      numbers.values[by_columns ? i % rows * columns + i / rows : i] = static_cast<float>(value);
    }
  };
  const std::string_view type = field_of(member->header, "'descr'", '\'', '\'');
  if (!visit_type_code<std::uint8_t, std::int8_t, std::uint16_t, std::int16_t, std::uint32_t,
                       std::int32_t, std::uint64_t, std::int64_t, float, double>(type, convert)) {
    fail_array(name, "must hold little-endian integers, float32 or float64");
  }
  return numbers;
}

}  // namespace tiepoint
