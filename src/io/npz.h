// NumPy's .npz: a zip archive with a file NAME.npy for each array.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tiepoint/output.h"

namespace tiepoint {

using ZipHandle = std::unique_ptr<void, int (*)(void*)>;

// Writes without compression, like numpy.savez.
class NpzWriter {
 public:
  explicit NpzWriter(const OutputFile& file);

  // The values are packed, with the last axis running fastest.
  void add(std::string_view name, SampleType type, const std::vector<std::size_t>& shape,
           std::span<const std::byte> values);
  // As a scalar of bytes.
  void add_text(std::string_view name, std::string_view text);
  void finish();

 private:
  void add_member(std::string_view name, std::string_view type,
                  const std::vector<std::size_t>& shape, std::span<const std::byte> values);

  std::filesystem::path path_;
  ZipHandle zip_;
};

// Each array is nothing if the archive has none of that name. Throws FileError.
class NpzReader {
 public:
  struct Numbers {
    std::vector<std::size_t> shape;
    std::vector<float> values;  // With the last axis running fastest.
  };

  explicit NpzReader(std::filesystem::path path);

  // An array of integers or floats with up to two axes.
  std::optional<Numbers> numbers(std::string_view name);
  // The bytes of an array as they are stored.
  std::optional<std::string> text(std::string_view name);

 private:
  struct Member {
    std::string header;
    std::string values;
  };

  std::optional<Member> read_member(std::string_view name);
  [[noreturn]] void fail_array(std::string_view name, std::string_view cause) const;

  std::filesystem::path path_;
  ZipHandle zip_;
};

}  // namespace tiepoint
