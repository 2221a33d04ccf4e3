// Maps of the plane, as 3x3 matrices.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "tiepoint/geometry.h"

namespace tiepoint {

// Each model holds those before it.
enum class Model : std::uint8_t {
  translation,
  rigid,       // Adds a rotation.
  similarity,  // Adds a change of scale.
  affine,      // Adds stretch and shear.
  homography,  // Adds perspective.
};

Model parse_model(std::string_view text);
std::string_view name(Model model);

// Takes (x, y, 1) in the reference to the frame. The elements are h00, h01, ..., h22, row by row.
struct Transform {
  std::array<double, 9> h = {1, 0, 0, 0, 1, 0, 0, 0, 1};

  static constexpr Transform shift(double u, double v) { return {{1, 0, u, 0, 1, v, 0, 0, 1}}; }

  // The third coordinate of a mapped point, by which the other two are divided.
  [[nodiscard]] constexpr double depth(Point p) const { return h[6] * p.x + h[7] * p.y + h[8]; }

  constexpr Point operator()(Point p) const {
    const double scale = 1 / depth(p);
    return {(h[0] * p.x + h[1] * p.y + h[2]) * scale, (h[3] * p.x + h[4] * p.y + h[5]) * scale};
  }

  [[nodiscard]] constexpr double determinant() const {
    return h[0] * (h[4] * h[8] - h[5] * h[7]) - h[1] * (h[3] * h[8] - h[5] * h[6]) +
           h[2] * (h[3] * h[7] - h[4] * h[6]);
  }

  // Not finite for a singular matrix.
  [[nodiscard]] constexpr Transform inverse() const {
    const Transform adjugate{
        {h[4] * h[8] - h[5] * h[7], h[2] * h[7] - h[1] * h[8], h[1] * h[5] - h[2] * h[4],
         h[5] * h[6] - h[3] * h[8], h[0] * h[8] - h[2] * h[6], h[2] * h[3] - h[0] * h[5],
         h[3] * h[7] - h[4] * h[6], h[1] * h[6] - h[0] * h[7], h[0] * h[4] - h[1] * h[3]}};
    return adjugate.divided_by(determinant());
  }

  // The same map with h22 = 1.
  [[nodiscard]] constexpr Transform normalized() const { return divided_by(h[8]); }

  [[nodiscard]] constexpr Transform divided_by(double divisor) const {
    Transform quotient = *this;
    // Adding zero turns -0 into 0.
    for (double& element : quotient.h) element = element / divisor + 0.0;
    return quotient;
  }

  // `second * first` applies `first` and then `second`.
  friend constexpr Transform operator*(const Transform& second, const Transform& first) {
    Transform product;
    for (int i = 0; i < 9; ++i) {
      const int row = i - i % 3;
      const int column = i % 3;
      product.h[i] = second.h[row] * first.h[column] + second.h[row + 1] * first.h[column + 3] +
                     second.h[row + 2] * first.h[column + 6];
    }
    return product;
  }

  friend constexpr bool operator==(const Transform&, const Transform&) = default;
};

}  // namespace tiepoint
