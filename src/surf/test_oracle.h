// SURF's definitions, pixel by pixel and in double precision, for images whose range is 0 to 255.
#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <vector>

#include "features/test_images.h"

namespace tiepoint::test::oracle {

// The sum over a box, whose right and bottom are not part of it.
inline double box_sum(const Image& image, int left, int top, int right, int bottom) {
  double sum = 0;
  for (int y = top; y < bottom; ++y) {
    for (int x = left; x < right; ++x) sum += pixel(image, x, y);
  }
  return sum;
}

struct Response {
  double determinant;
  double trace;
};

inline Response response(const Image& image, int octave, int layer, int column, int row) {
  const int samples = 9 + 6 * layer, side = samples << octave;
  const auto ninths = [&](int count) { return static_cast<int>(std::lround(count * side / 9.0)); };
  const int left = (column - samples / 2) << octave, top = (row - samples / 2) << octave;
  const auto mean = [&](int x0, int y0, int x1, int y1) {
    return box_sum(image, left + ninths(x0), top + ninths(y0), left + ninths(x1),
                   top + ninths(y1)) /
           ((ninths(x1) - ninths(x0)) * (ninths(y1) - ninths(y0)));
  };
  const double xx = mean(0, 2, 3, 7) - 2 * mean(3, 2, 6, 7) + mean(6, 2, 9, 7);
  const double yy = mean(2, 0, 7, 3) - 2 * mean(2, 3, 7, 6) + mean(2, 6, 7, 9);
  const double xy = mean(1, 1, 4, 4) - mean(5, 1, 8, 4) - mean(1, 5, 4, 8) + mean(5, 5, 8, 8);
  return {xx * yy - square(0.9 * xy), xx + yy};
}

// The response of the sample near a keypoint that is most like the keypoint's own.
inline Response response_near(const Image& image, const Keypoint& keypoint,
                              const SurfOptions& options) {
  Response best{kInfinity, 0};
  for (int octave = 0; octave < options.octaves; ++octave) {
    const double pitch = 1 << octave;
    const double place[] = {(keypoint.x + 0.5) / pitch - 0.5, (keypoint.y + 0.5) / pitch - 0.5,
                            (keypoint.scale * 7.5 / pitch - 9) / 6};
    for (int i = 0; i < 8; ++i) {
      const auto near = [&](int axis) { return static_cast<int>(place[axis]) + (i >> axis & 1); };
      const int half = 4 + 3 * near(2);
      if (near(2) < 1 || near(2) > options.layers || std::min(near(0), near(1)) < half ||
          (near(0) + half + 1) * pitch > image.width() ||
          (near(1) + half + 1) * pitch > image.height()) {
        continue;
      }
      const Response own = response(image, octave, near(2), near(0), near(1));
      if (std::abs(own.determinant - keypoint.response) <
          std::abs(best.determinant - keypoint.response))
        best = own;
    }
  }
  return best;
}

inline double orientation(const Image& image, const Keypoint& keypoint) {
  const int half = static_cast<int>(std::lround(2 * keypoint.scale));
  std::array<std::complex<double>, 72> sectors{};
  for (int i = 0; i < 13 * 13; ++i) {
    const int u = i % 13 - 6, v = i / 13 - 6;
    const int x = static_cast<int>(std::lround(keypoint.x + u * keypoint.scale + 0.5));
    const int y = static_cast<int>(std::lround(keypoint.y + v * keypoint.scale + 0.5));
    const int left = x - half, top = y - half, right = x + half, bottom = y + half;
    if (u * u + v * v > 36 || left < 0 || top < 0 || right > image.width() ||
        bottom > image.height())
      continue;
    const std::complex gradient(
        box_sum(image, x, top, right, bottom) - box_sum(image, left, top, x, bottom),
        box_sum(image, left, y, right, bottom) - box_sum(image, left, top, right, y));
    for (int sector = 0; sector < 72; ++sector) {
      if (std::abs(std::remainder(std::arg(gradient) - sector * M_PI / 36, 2 * M_PI)) > M_PI / 6)
        continue;
      sectors.at(sector) += gradient * std::exp((u * u + v * v) / -12.5);
    }
  }
  return std::arg(*std::ranges::max_element(sectors, {}, [](auto sum) { return std::abs(sum); }));
}

// Each sample is the mean of the pixels nearest to 36 points in its square of the grid.
inline Features descriptor(const Image& image, const Keypoint& keypoint, bool extended) {
  const auto axis = std::polar<double>(keypoint.scale, keypoint.angle);
  double samples[21][21] = {};
  for (int v = 0; v < 126; ++v) {
    for (int u = 0; u < 126; ++u) {
      const auto offset = axis * std::complex((u - 62.5) / 6, (v - 62.5) / 6);
      samples[v / 6][u / 6] += pixel(
          image, std::clamp<int>(std::lround(keypoint.x + offset.real()), 0, image.width() - 1),
          std::clamp<int>(std::lround(keypoint.y + offset.imag()), 0, image.height() - 1));
    }
  }
  Features result{.descriptor_length = extended ? 128 : 64};
  result.floats.resize(result.descriptor_length);
  for (int i = 0; i < 400; ++i) {
    const int u = i % 20, v = i / 20;
    const double weight = std::exp(-(square(u - 9.5) + square(v - 9.5)) / (2 * square(3.3)));
    const double a = samples[v][u], b = samples[v][u + 1], c = samples[v + 1][u],
                 d = samples[v + 1][u + 1];
    const auto dx = static_cast<float>(weight * (b - a + d - c)),
               dy = static_cast<float>(weight * (c - a + d - b));
    float* cell = &result.floats.at((v / 5 * 4 + u / 5) * result.descriptor_length / 16);
    cell[extended ? (dy < 0 ? 2 : 0) : 0] += dx;
    cell[extended ? (dy < 0 ? 3 : 1) : 2] += std::abs(dx);
    cell[extended ? (dx < 0 ? 6 : 4) : 1] += dy;
    cell[extended ? (dx < 0 ? 7 : 5) : 3] += std::abs(dy);
  }
  return result;
}

}  // namespace tiepoint::test::oracle
