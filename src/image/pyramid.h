// Ever smaller copies of an image. Pixel (x, y) of level k lies at (2^k x, 2^k y) in the image.
#pragma once

#include <cmath>
#include <vector>

#include "core/buffer.h"
#include "core/lanes.h"

namespace tiepoint {

// The binomial filter 1 4 6 4 1 over 16.
template <class V>
TIEPOINT_LANES V binomial(V a, V b, V c, V d, V e) {
  return (a + e) * 0.0625F + (b + d) * 0.25F + c * 0.375F;
}

// The binomial mean of the valid pixels around (x, y); NaN if they have under half of the weight.
TIEPOINT_HD float binomial_at(const Plane<const float>& image, int x, int y) {
  constexpr float kWeights[5] = {0.0625F, 0.25F, 0.375F, 0.25F, 0.0625F};
  int columns[5];
  TIEPOINT_UNROLL
  for (int i = 0; i < 5; ++i) columns[i] = mirror(x + i - 2, image.width);
  float sum = 0;
  float weight = 0;
  TIEPOINT_UNROLL
  for (int j = 0; j < 5; ++j) {
    const float* row = image.row(mirror(y + j - 2, image.height));
    TIEPOINT_UNROLL
    for (int i = 0; i < 5; ++i) {
      const float value = row[columns[i]];
      if (std::isnan(value)) continue;
      sum += kWeights[i] * kWeights[j] * value;
      weight += kWeights[i] * kWeights[j];
    }
  }
  return weight < 0.5F ? kNan : sum / weight;
}

// The two sides of halve.
void halve_cpu(const Context& context, const Plane<const float>& fine, const Plane<float>& coarse);
void halve_cuda(const Context& context, const Plane<const float>& fine, const Plane<float>& coarse);

// Enqueues one step down.
inline void halve(const Context& context, const Plane<const float>& fine,
                  const Plane<float>& coarse) {
  TIEPOINT_KERNELS(context, halve_cpu, halve_cuda)(context, fine, coarse);
}

class Pyramid {
 public:
  // Levels 1 to `top` of images of this size.
  Pyramid(const Context& context, int width, int height, int top) : context_(&context) {
    for (int level = 1; level <= top; ++level) {
      levels_.emplace_back(context, ceil_div(width, 1 << level), ceil_div(height, 1 << level));
    }
  }

  // Enqueues all levels. The image itself, which is not copied, is level 0.
  void build(const Plane<const float>& image) {
    image_ = image;
    for (int k = 0; k < top(); ++k) halve(*context_, level(k), levels_[k].plane());
  }

  [[nodiscard]] int top() const { return static_cast<int>(levels_.size()); }
  [[nodiscard]] Plane<const float> level(int k) const {
    return k == 0 ? image_ : levels_[k - 1].plane();
  }

 private:
  const Context* context_;
  Plane<const float> image_;
  std::vector<PlaneBuffer<float>> levels_;
};

}  // namespace tiepoint
