// Lowe's and COLMAP's formats: "N 128", then four numbers and a descriptor for each keypoint.
//   Lowe    row, column, scale, angle from -pi to pi with y pointing up
//   COLMAP  x, y with the first pixel's centre at (0.5, 0.5), scale, angle
#include <algorithm>
#include <charconv>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/fail.h"
#include "features/file_formats.h"
#include "features/root_sift.h"
#include "io/file.h"

namespace tiepoint {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

using Frame4 = std::array<float, 4>;

Frame4 stored_form(const Keypoint& keypoint, TextDialect dialect) {
  const auto& [x, y, scale, angle, response, laplacian] = keypoint;
  if (dialect == TextDialect::colmap) return {x + 0.5F, y + 0.5F, scale, angle};
  return {y, x, scale, static_cast<float>(std::remainder(0.0 - angle, kTurn))};
}

Keypoint keypoint_of(const Frame4& stored, TextDialect dialect) {
  const auto& [first, second, scale, angle] = stored;
  const auto within_turn = [](double radians) {
    return static_cast<float>(radians - kTurn * std::floor(radians / kTurn));
  };
  if (dialect == TextDialect::lowe) return {second, first, scale, within_turn(0.0 - angle), kNan};
  return {first - 0.5F, second - 0.5F, scale, within_turn(angle), kNan};
}

// Numbers with any white space between them.
class Numbers {
 public:
  explicit Numbers(std::string_view text) : text_(text), rest_(text) {
    if (constexpr std::string_view kMark = "\xEF\xBB\xBF"; rest_.starts_with(kMark)) {
      rest_.remove_prefix(kMark.size());
    }
  }

  [[nodiscard]] bool at_end() {
    while (!rest_.empty() && is_space(rest_.front())) rest_.remove_prefix(1);
    return rest_.empty();
  }

  // False, and no step forward, if the next word is not a T.
  template <class T>
  [[nodiscard]] bool read(T& value) {
    if (at_end()) return false;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    if (error != std::errc{} || (end != rest_.end() && !is_space(*end))) return false;
    rest_ = {end, rest_.end()};
    return true;
  }

  [[nodiscard]] std::ptrdiff_t line() const {
    return 1 + std::count(text_.begin(), rest_.begin(), '\n');
  }

 private:
  static bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

  std::string_view text_;
  std::string_view rest_;
};

template <class T>
void append_number(std::string& text, T value, char after) {
  std::array<char, 32> digits;
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
  text += after;
}

}  // namespace

bool starts_with_counts(const std::filesystem::path& path) {
  const std::string start = InputFile(path).read_up_to(64);
  Numbers line(std::string_view(start).substr(0, start.find_first_of("\r\n")));
  int count = 0;
  return line.read(count) && line.read(count) && line.at_end();
}

Features read_feature_text(const std::filesystem::path& path, TextDialect dialect) {
  std::string text;
  InputFile file(path);
  for (std::string piece; !(piece = file.read_up_to(1 << 20)).empty();) text += piece;

  Numbers numbers(text);
  Features features{.root = dialect == TextDialect::colmap};
  int count = 0;
  int& length = features.descriptor_length;
  if (!numbers.read(count) || !numbers.read(length) || count < 0 || length < 0) {
    fail_file(path, "it must start with the number of keypoints and the length of a descriptor");
  }
  const auto read = [&](float& value) {
    if (numbers.read(value)) return;
    if (numbers.at_end()) {
      fail_file(path, fmt::format("it ends after {} of its {} keypoints", features.keypoints.size(),
                                  count));
    }
    fail<FileError>("{}, line {}: a word there is not a number", path.string(), numbers.line());
  };
  for (int i = 0; i < count; ++i) {
    Frame4 stored{};
    for (float& value : stored) read(value);
    for (int k = 0; k < length; ++k) read(features.floats.emplace_back());
    features.keypoints.push_back(keypoint_of(stored, dialect));
  }
  if (!numbers.at_end()) {
    fail<FileError>("{}, line {}: there is more than the {} keypoints that the first line gives",
                    path.string(), numbers.line(), count);
  }
  return features;
}

void write_feature_text(OutputFile& file, const FeaturesView& features, TextDialect dialect) {
  const bool lowe = dialect == TextDialect::lowe;
  const bool take_root = !lowe && !features.root;
  const std::size_t length = features.descriptor_length;
  const std::size_t values_on_line = lowe ? 20 : length;
  std::string text = fmt::format("{} {}\n", features.keypoints.size(), length);
  for (std::size_t i = 0; i < features.keypoints.size(); ++i) {
    for (const float value : stored_form(features.keypoints[i], dialect))
      append_number(text, value, ' ');
    if (lowe) text.back() = '\n';
    const auto descriptor = features.bytes.subspan(i * length, length);
    const int sum = std::accumulate(descriptor.begin(), descriptor.end(), 0);
    for (std::size_t k = 0; k < length; ++k) {
      append_number<int>(text, take_root ? root_sift_byte(descriptor[k], sum) : descriptor[k],
                         (k + 1) % values_on_line == 0 ? '\n' : ' ');
    }
    text.back() = '\n';
    if (text.size() > 1 << 20) file.write(std::exchange(text, {}));
  }
  file.write(text);
}

}  // namespace tiepoint
