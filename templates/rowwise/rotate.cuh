#pragma once

#include "pieces.cuh"

// In each head of the array, the second half negated, and then the first. A vector lies within one
// half, or holds whole heads.
template <class Math, size_t Head, class Config, class Array>
__device__ __forceinline__ auto rotate_half(const Array& array, const Tile<Config>& tile) {
  constexpr int lanes = Config::lanes, count = Config::unroll * lanes;
  constexpr size_t half = Head / 2;
  constexpr bool holds_heads = lanes % Head == 0;
  Tile<Config> partners = tile;
#pragma unroll
  for (size_t& col : partners.col) col += holds_heads ? 0 : col % Head < half ? half : -half;
  const auto x = fetch(array, partners).template values<typename Math::Real>();
  Values<typename Math::Real, count> y;
#pragma unroll
  for (int i = 0; i < count; ++i) {
    const auto partner = pick<count>(x, holds_heads ? i ^ int{half} : i);
    const size_t col = holds_heads ? i : tile.col[i / lanes];
    y.of[i] = col % Head < half ? Math::neg(partner) : partner;
  }
  return y;
}
