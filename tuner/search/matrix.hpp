#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace vectune {

/// Single precision doubles the speed, and is enough because every covariance here has noise on
/// its diagonal.
using Vector = std::vector<float>;

/// The lower half of a square matrix: row i holds columns 0 to i.
using Triangle = std::vector<Vector>;

/// Over the length of `left`.
float dot(std::span<const float> left, std::span<const float> right);

/// Element by element, over the length of `product`.
void multiply(std::span<float> product, std::span<const float> factor);

/// The L for which L L' is the given symmetric, positive definite matrix.
Triangle cholesky(Triangle matrix);

/// The x for which L x = b.
Vector solve_lower(const Triangle& lower, Vector b);

/// The x for which L L' x = b.
Vector solve(const Triangle& lower, Vector b);

/// Column `index` of L's inverse, from the diagonal down.
Vector inverse_column(const Triangle& lower, std::size_t index);

/// The inverse of L L'.
Triangle inverse(const Triangle& lower);

}  // namespace vectune
