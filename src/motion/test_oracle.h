// Slow, obvious block costs for the tests, and pictures to try them on.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <random>
#include <vector>

#include "tiepoint/image.h"
#include "tiepoint/motion.h"

namespace tiepoint::test {

// Grey levels whose borders repeat outwards.
struct Levels {
  int width = 0;
  int height = 0;
  int bits = 8;
  std::vector<int> values;

  template <class Rule>
  Levels(int columns, int rows, int depth, Rule value_at)
      : width(columns), height(rows), bits(depth) {
    for (int i = 0; i < width * height; ++i) values.push_back(value_at(i % width, i / width));
  }

  [[nodiscard]] int at(int x, int y) const {
    return values[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
  }

  template <class T>
  [[nodiscard]] Image as(double origin = 0, double step = 1) const {
    Image image(sample_type_of<T>(), width, height);
    std::ranges::transform(values, image.row<T>(0),
                           [&](int value) { return static_cast<T>(origin + step * value); });
    return image;
  }
  [[nodiscard]] Image image() const { return bits > 8 ? as<std::uint16_t>() : as<std::uint8_t>(); }

  // At a place in half pixels, by H.264's six taps each way.
  [[nodiscard]] int at_half(int x, int y) const {
    const auto weight = [](int half, int tap) {
      constexpr int kTaps[] = {1, -5, 20, 20, -5, 1};
      return (half & 1) != 0 ? kTaps[tap + 2] : 32 * static_cast<int>(tap == 0);
    };
    int sum = 512;
    for (int j = -2; j <= 3; ++j) {
      for (int i = -2; i <= 3; ++i) {
        const int both = weight(x, i) * weight(y, j);
        if (both != 0) sum += both * at((x >> 1) + i, (y >> 1) + j);
      }
    }
    return std::clamp(sum >> 10, 0, bits > 8 ? 65535 : 255);
  }

  // At a place in quarter pixels.
  [[nodiscard]] int at_quarter(int x, int y) const {
    if (x % 4 == 0 && y % 4 == 0) return at(x / 4, y / 4);
    if (x % 2 == 0 || y % 2 == 0) {
      return (at_half(x >> 1, y >> 1) + at_half((x + 1) >> 1, (y + 1) >> 1) + 1) / 2;
    }
    // The nearest half on a whole row, and the nearest on a whole column.
    return (at_half(x >> 1 | 1, (y + 1) >> 2 << 1) + at_half((x + 1) >> 2 << 1, y >> 1 | 1) + 1) /
           2;
  }
};

struct Area {
  int left, top, width, height;
};

inline Area area_of(const MotionField& field, std::size_t i) {
  return {field.left[i], field.top[i], field.width[i], field.height[i]};
}

// The vector is in quarter pixels.
inline std::int64_t sad(const Levels& picture, const Levels& target, const Area& area, int u,
                        int v) {
  std::int64_t sum = 0;
  for (int y = area.top; y < std::min(area.top + area.height, picture.height); ++y) {
    for (int x = area.left; x < std::min(area.left + area.width, picture.width); ++x) {
      sum += std::abs(picture.at(x, y) - target.at_quarter(4 * x + u, 4 * y + v));
    }
  }
  return sum;
}

inline std::int64_t satd(const Levels& picture, const Levels& target, const Area& area, int u,
                         int v) {
  const int across = (area.width + 3) / 4;
  std::vector<std::int64_t> coefficients(16U * across * ((area.height + 3) / 4));
  for (int y = 0; y < area.height; ++y) {
    for (int x = 0; x < area.width; ++x) {
      const int difference = picture.at(area.left + x, area.top + y) -
                             target.at_quarter(4 * (area.left + x) + u, 4 * (area.top + y) + v);
      for (unsigned k = 0; k < 16; ++k) {
        const bool negative = std::popcount(k & (y % 4 * 4 + x % 4)) % 2 == 1;
        coefficients[16 * (y / 4 * across + x / 4) + k] += negative ? -difference : difference;
      }
    }
  }
  std::int64_t sum = 0;
  for (const std::int64_t coefficient : coefficients) sum += std::abs(coefficient);
  return sum / 2;
}

inline Levels white_noise(int width, int height, int bits, std::mt19937& random) {
  return {width, height, bits, [&](int, int) { return static_cast<int>(random() >> (32 - bits)); }};
}

// An endless pattern with detail at every scale from 3 to 48 pixels, between about 30 and 225.
inline double clouds(double x, double y, unsigned seed) {
  double sum = 128;
  for (unsigned cell = 3; cell <= 48; cell *= 2) {
    const auto knot = [&](int i, int j) {
      unsigned hash = (i * 73856093U) ^ (j * 19349663U) ^ ((seed * 64 + cell) * 83492791U);
      hash = (hash ^ hash >> 15) * 2246822519U;
      return static_cast<double>((hash ^ hash >> 13) * 3266489917U) / 0x1p32 - 0.5;
    };
    const auto ease = [](double t) { return t * t * (3 - 2 * t); };
    const auto i = static_cast<int>(std::floor(x / cell));
    const auto j = static_cast<int>(std::floor(y / cell));
    const double across = ease(x / cell - i);
    sum +=
        48 * std::lerp(std::lerp(knot(i, j), knot(i + 1, j), across),
                       std::lerp(knot(i, j + 1), knot(i + 1, j + 1), across), ease(y / cell - j));
  }
  return sum;
}

// Those clouds, moved by (u, v).
inline Levels cloud_picture(int width, int height, double u = 0, double v = 0, unsigned seed = 1,
                            int bits = 8) {
  return {width, height, bits, [=](int x, int y) {
            return static_cast<int>(std::lround(std::ldexp(clouds(x - u, y - v, seed), bits - 8)));
          }};
}

// A search that has taken two frames.
struct Searched {
  Searched(const ImageView& first, const ImageView& second, const MotionOptions& options)
      : search(first, options), field(search.search(second).front()) {}
  Searched(const Levels& first, const Levels& second, const MotionOptions& options)
      : Searched(first.image(), second.image(), options) {}

  // The block of a field of one block size that holds a pixel.
  [[nodiscard]] std::size_t at(int x, int y) const {
    const int side = field.width[0];
    return y / side * (field.left.back() / side + 1) + x / side;
  }

  MotionSearch search;
  MotionField field;
};

template <class T>
std::vector<T> listed(std::span<const T> values) {
  return {values.begin(), values.end()};
}

}  // namespace tiepoint::test
