// Pixels as they are stored. x is the column, y the row; (0, 0) is the top-left pixel's centre.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>

namespace tiepoint {

enum class SampleType : std::uint8_t {
  uint8,
  int8,
  uint16,
  int16,
  uint32,
  int32,
  float32,
  float64
};

// Calls `visitor` with a zero of the C++ type that `type` names.
template <class Visitor>
constexpr decltype(auto) visit(SampleType type, const Visitor& visitor) {
  switch (type) {
    case SampleType::uint8:
      return visitor(std::uint8_t{});
    case SampleType::int8:
      return visitor(std::int8_t{});
    case SampleType::uint16:
      return visitor(std::uint16_t{});
    case SampleType::int16:
      return visitor(std::int16_t{});
    case SampleType::uint32:
      return visitor(std::uint32_t{});
    case SampleType::int32:
      return visitor(std::int32_t{});
    case SampleType::float32:
      return visitor(float{});
    default:
      return visitor(double{});
  }
}

template <class T>
consteval SampleType sample_type_of() {
  for (int code = 0;; ++code) {
    const auto type = static_cast<SampleType>(code);
    if (visit(type, [](auto zero) { return std::is_same_v<decltype(zero), T>; })) return type;
  }
}

constexpr int size_of(SampleType type) {
  return visit(type, [](auto zero) { return static_cast<int>(sizeof zero); });
}

// "uint8", "float32" and so on, as NumPy has them.
std::string_view name(SampleType type);

// Larger images are refused.
inline constexpr int kMaxImageSide = 1 << 17;
inline constexpr std::int64_t kMaxImagePixels = std::int64_t{1} << 30;

// Sample values that mark a pixel as not measured, such as a detector's gaps. NaN, infinity and
// 4294967295 in a 32-bit image always do.
struct InvalidValues {
  std::array<double, 4> values{};
  int count = 0;

  void add(double value);
};

enum class Memory : std::uint8_t { host, cuda };

// Somebody else's pixels. Strides are in bytes, and may be zero or negative.
struct ImageView {
  const void* data = nullptr;
  SampleType type = SampleType::uint8;
  int width = 0;
  int height = 0;
  // 1 is grey and 3 is RGB, which is analysed as Rec. 601 luma. 2 and 4 add alpha, which is
  // ignored.
  int channels = 1;
  std::ptrdiff_t row_stride = 0;
  std::ptrdiff_t pixel_stride = 0;
  std::ptrdiff_t channel_stride = 0;
  Memory memory = Memory::host;
  InvalidValues invalid;

  // Rows that follow each other without gaps, with interleaved channels.
  static ImageView packed(const void* data, SampleType type, int width, int height,
                          int channels = 1, Memory memory = Memory::host);

  template <class T>
  static ImageView packed(const T* data, int width, int height, int channels = 1) {
    return packed(data, sample_type_of<T>(), width, height, channels);
  }

  // The pixels from (left, top) on, without a copy.
  [[nodiscard]] ImageView crop(int left, int top, int crop_width, int crop_height) const;
};

// Throws InputError for a view that is empty, too large or misaligned, or has more than 4 channels.
void check(const ImageView& image);

// Packed pixels with an owner. Copies share them.
class Image {
 public:
  Image() = default;
  // Uninitialised host pixels.
  Image(SampleType type, int width, int height, int channels = 1);
  // Keeps `owner` alive for as long as the packed pixels of `view` are in use.
  Image(const ImageView& view, std::shared_ptr<void> owner);
  // A packed copy of a view of host memory.
  static Image copy_of(const ImageView& view);

  [[nodiscard]] const ImageView& view() const { return view_; }
  operator const ImageView&() const { return view_; }  // NOLINT(*-explicit-*): as string to view

  [[nodiscard]] bool empty() const { return view_.data == nullptr; }
  [[nodiscard]] SampleType type() const { return view_.type; }
  [[nodiscard]] int width() const { return view_.width; }
  [[nodiscard]] int height() const { return view_.height; }
  [[nodiscard]] int channels() const { return view_.channels; }
  [[nodiscard]] std::size_t size_bytes() const { return view_.row_stride * view_.height; }
  InvalidValues& invalid() { return view_.invalid; }

  template <class T = std::byte>
  [[nodiscard]] T* row(int y) const {
    return reinterpret_cast<T*>(static_cast<std::byte*>(const_cast<void*>(view_.data)) +
                                y * view_.row_stride);
  }

 private:
  ImageView view_;
  std::shared_ptr<void> owner_;
};

}  // namespace tiepoint
