#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "core/fail.h"
#include "io/file_list.h"
#include "io/file_series.h"
#include "tiepoint/io.h"

namespace tiepoint {
namespace {

void check(const FrameRange& range) {
  if (range.first < 0 || range.end <= range.first || range.step < 1) {
    fail<OptionError>("frames is {}:{}:{}; it must be A:B[:STEP] with 0 <= A < B and STEP >= 1",
                      range.first, range.end, range.step);
  }
}

}  // namespace

FrameRange parse_frame_range(std::string_view text) {
  FrameRange range;
  const auto colons = std::ranges::count(text, ':');
  bool valid = colons == 1 || colons == 2;
  std::string_view rest = text;
  for (int* number : {&range.first, &range.end, &range.step}) {
    const std::string_view digits = rest.substr(0, rest.find(':'));
    rest.remove_prefix(std::min(digits.size() + 1, rest.size()));
    const auto parsed = std::from_chars(digits.begin(), digits.end(), *number);
    valid = valid && (digits.empty() || (parsed.ec == std::errc{} && parsed.ptr == digits.end()));
  }
  if (!valid) fail<OptionError>("frames is '{}'; it must be A:B or A:B:STEP", text);
  check(range);
  return range;
}

void check(const ReadOptions& options) {
  check(options.frames);
  for (const auto& [name, value] : {std::pair("channel", options.channel.value_or(0)),
                                    std::pair("slice", options.slice.value_or(0))}) {
    if (value < 0) fail<OptionError>("{} is {}; it must be 0 or more", name, value);
  }
}

std::unique_ptr<FrameSource> open_frames(const std::vector<std::filesystem::path>& names,
                                         const ReadOptions& options) {
  check(options);
  SeriesInfo series = list_files(names, options.keep_order);
  // A kind of source that can only be read in order is picked here, by format_of(its file).
  return open_file_series(std::move(series), options);
}

Image read_image(const std::filesystem::path& path, const ReadOptions& options) {
  check(options);
  ReadOptions first = options;
  first.frames.end = first.frames.first + 1;
  Frame frame = open_file_series({.files = {path}}, first)->next().value_or(Frame{});
  if (!frame.error.empty()) throw FileError(frame.error);
  return {frame.pixels, std::move(frame.owner)};
}

}  // namespace tiepoint
