// Images with known features, for the tests.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>
#include <tuple>
#include <vector>

#include "core/portable.h"
#include "support/backends.h"
#include "tiepoint/sift.h"
#include "tiepoint/surf.h"

namespace tiepoint::test {

struct Blob {
  double x, y, sigma, height;
};

// A new image with pixel(x, y) at each place.
template <class T, class Pixel>
Image image_of(int width, int height, const Pixel& pixel) {
  Image image(sample_type_of<T>(), width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) image.row<T>(y)[x] = static_cast<T>(pixel(x, y));
  }
  return image;
}

inline float& pixel(const Image& image, int x, int y) { return image.row<float>(y)[x]; }

// Gaussian blobs on a level ground, as floats.
inline Image draw_blobs(int width, int height, const std::vector<Blob>& blobs, double ground = 0) {
  Image image = image_of<float>(width, height, [&](int, int) { return ground; });
  for (const auto& [centre_x, centre_y, sigma, peak] : blobs) {
    const auto first = [&](double at) { return std::max(static_cast<int>(at - 6 * sigma), 0); };
    for (int y = first(centre_y); y < std::min<double>(centre_y + 6 * sigma, height); ++y) {
      for (int x = first(centre_x); x < std::min<double>(centre_x + 6 * sigma, width); ++x) {
        const double distance = (square(x - centre_x) + square(y - centre_y)) / square(sigma);
        pixel(image, x, y) += static_cast<float>(peak * std::exp(-distance / 2));
      }
    }
  }
  return image;
}

// Blobs of many sizes, as floats that hold whole numbers from 0 to 255.
inline Image texture(int width, int height, unsigned seed = 1) {
  std::mt19937 random(seed);
  const auto uniform = [&] { return random() / 0x1p32; };
  std::vector<Blob> blobs(width * height / 40);
  for (Blob& blob : blobs) {
    blob = {width * uniform(), height * uniform(), 1.2 / std::sqrt(0.01 + uniform()),
            100 * uniform() - 50};
  }
  const Image exact = draw_blobs(width, height, blobs, 128);
  return image_of<float>(width, height, [&](int x, int y) {
    return std::clamp(std::round(pixel(exact, x, y)), 0.0F, 255.0F);
  });
}

// A texture for any test, and the same with other samples.
inline constexpr int kWidth = 400, kHeight = 300;

inline const Image& picture() {
  static const Image image = texture(kWidth, kHeight);
  return image;
}

template <class T>
Image rescaled(double gain, double offset = 0) {
  return image_of<T>(kWidth, kHeight,
                     [&](int x, int y) { return pixel(picture(), x, y) * gain + offset; });
}

inline double cosine(const Features& a, std::size_t i, const Features& b, std::size_t j) {
  const auto value = [](const Features& features, std::size_t row, int k) -> double {
    const std::size_t at = row * features.descriptor_length + k;
    return features.floats.empty() ? features.bytes[at] : features.floats[at];
  };
  double product = 0, a_squared = 0, b_squared = 0;
  for (int k = 0; k < a.descriptor_length; ++k) {
    const double p = value(a, i, k), q = value(b, j, k);
    product += p * q;
    a_squared += p * p;
    b_squared += q * q;
  }
  return product / std::sqrt(a_squared * b_squared);
}

// The index of a keypoint within `tolerance` pixels and radians of this one; negative if none is.
inline int find_near(const Features& features, const Keypoint& wanted, double tolerance) {
  for (int i = 0; const Keypoint& keypoint : features.keypoints) {
    if (std::abs(keypoint.x - wanted.x) <= tolerance &&
        std::abs(keypoint.y - wanted.y) <= tolerance &&
        std::abs(keypoint.scale - wanted.scale) <= tolerance &&
        std::abs(std::remainder(keypoint.angle - wanted.angle, 2 * M_PI)) <= tolerance) {
      return i;
    }
    ++i;
  }
  return -1;
}

// The share of a's keypoints that b has too.
inline double share_found(const Features& a, const Features& b, double tolerance) {
  const auto found = std::ranges::count_if(a.keypoints, [&](const Keypoint& keypoint) {
    return find_near(b, keypoint, tolerance) >= 0;
  });
  return static_cast<double>(found) / static_cast<double>(a.keypoints.size());
}

// Strongest first, then by y, x and angle, with none twice.
inline bool is_in_order(const Features& features) {
  const auto key = [](const Keypoint& k) { return std::tuple(-k.response, k.y, k.x, k.angle); };
  return std::ranges::adjacent_find(features.keypoints, std::greater_equal{}, key) ==
         features.keypoints.end();
}

inline bool same_bytes(const Features& a, const Features& b) {
  return a.keypoints == b.keypoints && a.bytes == b.bytes && a.floats == b.floats;
}

template <class Options>
class DetectorTest : public BackendTest {
 public:
  DetectorTest() { options.device = device(); }

  Options options;
};

using SiftTest = DetectorTest<SiftOptions>;
using SurfTest = DetectorTest<SurfOptions>;

}  // namespace tiepoint::test
