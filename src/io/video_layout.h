// How the frames of uncompressed video lie in a file.
#pragma once

#include <cstddef>
#include <string_view>

#include "tiepoint/io.h"

namespace tiepoint {

inline constexpr std::string_view kY4mSignature = "YUV4MPEG2";
inline constexpr std::string_view kY4mFrame = "FRAME\n";

struct PixelFormat {
  int bit_depth = 8;
  // The first plane has this many samples for each pixel, and luma is the one at `luma_offset`.
  int samples = 1;
  int luma_offset = 0;
  // The samples are red, green and blue instead.
  bool rgb = false;
  // Two planes of chroma follow, with a sample for so many pixels across and down, or none for 0.
  int chroma_across = 0;
  int chroma_down = 0;
  bool alpha_plane = false;
};

// Reads one of FFmpeg's names, such as "yuv420p10le". Throws OptionError.
PixelFormat parse_pixel_format(std::string_view text);

struct VideoLayout {
  FrameSize size;
  PixelFormat format;
  VideoInfo info{format.bit_depth};

  [[nodiscard]] SampleType type() const {
    return format.bit_depth > 8 ? SampleType::uint16 : SampleType::uint8;
  }
  [[nodiscard]] std::size_t first_plane_bytes() const;
  [[nodiscard]] std::size_t frame_bytes() const;
};

// Reads a Y4M file's first line. Throws FileError, naming `source`.
VideoLayout parse_y4m_header(std::string_view line, const std::string& source);

}  // namespace tiepoint
