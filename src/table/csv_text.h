// Lines, cells and numbers, as people and spreadsheets write them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/file.h"

namespace tiepoint {

// Longer lines are refused.
inline constexpr std::size_t kMaxLineBytes = 1 << 20;

// The lines of a text file, which may end in LF, CRLF or CR, without a byte-order mark.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& path) : file_(path) {}

  // Valid until the next call. Nothing after the last line.
  std::optional<std::string_view> next();
  // That of the latest line, from 1.
  [[nodiscard]] std::int64_t number() const { return number_; }

 private:
  bool refill();

  InputFile file_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::int64_t number_ = 0;
};

// Cuts a line into cells without their quotes and surrounding space, and drops empty ones at its
// end. A separator of ' ' stands for any run of spaces and tabs. False if a quote is left open.
bool split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells);

// A number with a decimal point or comma, or a spelling of "no value" as NaN.
std::optional<double> parse_number(std::string_view cell);

// Whether a number's point or comma could be separating thousands, as in "1,250".
bool may_be_thousands(std::string_view number);

// "x" for " X (px)".
std::string column_name(std::string_view cell);

}  // namespace tiepoint
