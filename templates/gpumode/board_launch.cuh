#pragma once

#include "fit.cuh"

// The board has one device, and allows only a plain launch.
template <class Config, class Op>
static cudaError_t launch(const Arrays<Op>& v) {
  constexpr Shape shape = Config::shape;
  static Fit known{};
  if (known.blocks_per_wave == 0) {
    int device = 0;
    Fit fit{};
    if (const cudaError_t error = cudaGetDevice(&device)) return error;
    if (const cudaError_t error = find_fit(kernel<Op, Config>, shape, device, fit)) return error;
    known = fit;
  }
  const unsigned grid = grid_blocks(shape, v.n * sizeof(*v.out[0]), known.blocks_per_wave);
  kernel<Op, Config><<<grid, shape.block, known.shared_bytes>>>(v);
  return cudaGetLastError();
}
