#include "tuner/search/matrix.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace vectune {
namespace {

// At -O2 the compiler vectorises neither loop below by itself, and the search spends most of its
// time in them.
using Lanes = float __attribute__((vector_size(16)));
constexpr std::size_t lanes = sizeof(Lanes) / sizeof(float);

Lanes load(const float* from) {
  Lanes loaded;
  std::memcpy(&loaded, from, sizeof loaded);
  return loaded;
}

}  // namespace

float dot(std::span<const float> left, std::span<const float> right) {
  Lanes even{};
  Lanes odd{};
  std::size_t i = 0;
  for (; i + 2 * lanes <= left.size(); i += 2 * lanes) {
    even += load(&left[i]) * load(&right[i]);
    odd += load(&left[i + lanes]) * load(&right[i + lanes]);
  }
  even += odd;
  float sum = (even[0] + even[2]) + (even[1] + even[3]);
  for (; i < left.size(); ++i) sum += left[i] * right[i];
  return sum;
}

void multiply(std::span<float> product, std::span<const float> factor) {
  std::size_t i = 0;
  for (; i + lanes <= product.size(); i += lanes) {
    const Lanes result = load(&product[i]) * load(&factor[i]);
    std::memcpy(&product[i], &result, sizeof result);
  }
  for (; i < product.size(); ++i) product[i] *= factor[i];
}

Triangle cholesky(Triangle matrix) {
  // Rounding can leave a pivot at or below zero.
  constexpr float least_pivot = 1e-4F;
  // By columns, since the entries of one column do not wait for each other.
  for (std::size_t j = 0; j < matrix.size(); ++j) {
    const std::span<const float> known(matrix[j].data(), j);
    const float pivot = std::sqrt(std::max(matrix[j][j] - dot(known, known), least_pivot));
    matrix[j][j] = pivot;
    for (std::size_t i = j + 1; i < matrix.size(); ++i) {
      matrix[i][j] = (matrix[i][j] - dot(known, matrix[i])) / pivot;
    }
  }
  return matrix;
}

Vector solve_lower(const Triangle& lower, Vector b) {
  for (std::size_t i = 0; i < b.size(); ++i) {
    b[i] = (b[i] - dot({b.data(), i}, lower[i])) / lower[i][i];
  }
  return b;
}

Vector solve(const Triangle& lower, Vector b) {
  b = solve_lower(lower, std::move(b));
  for (std::size_t i = b.size(); i-- > 0;) {
    b[i] /= lower[i][i];
    for (std::size_t j = 0; j < i; ++j) b[j] -= lower[i][j] * b[i];
  }
  return b;
}

Vector inverse_column(const Triangle& lower, std::size_t index) {
  Vector column(lower.size() - index);
  column[0] = 1 / lower[index][index];
  for (std::size_t k = 1; k < column.size(); ++k) {
    const std::span<const float> row = std::span(lower[index + k]).subspan(index);
    column[k] = -dot(row.first(k), column) / row[k];
  }
  return column;
}

Triangle inverse(const Triangle& lower) {
  std::vector<Vector> columns;
  Triangle result;
  for (std::size_t i = 0; i < lower.size(); ++i) {
    columns.push_back(inverse_column(lower, i));
    Vector& row = result.emplace_back(i + 1);
    for (std::size_t j = 0; j <= i; ++j) {
      row[j] = dot(columns[i], std::span(columns[j]).subspan(i - j));
    }
  }
  return result;
}

}  // namespace vectune
