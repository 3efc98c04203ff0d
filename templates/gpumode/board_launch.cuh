#pragma once

#include "fit.cuh"

// The board has one device, allows only a plain launch, and may time the host: so keep a handle.
template <class Config, class Op>
static cudaError_t launch(Arrays<Op> v) {
  constexpr Shape shape = Config::shape;
  static Fit fit{};
  static cudaFunction_t kept = nullptr;
  if (int device = 0; kept == nullptr) {
    if (const auto error = cudaGetDevice(&device)) return error;
    if (const auto error = find_fit(kernel<Op, Config>, shape, device, fit)) return error;
    if (const auto error = cudaGetFuncBySymbol(&kept, (void*)kernel<Op, Config>)) return error;
  }
  const unsigned grid = grid_blocks(shape, v.n * sizeof(*v.out[0]), fit.blocks_per_wave);
  void* args[] = {&v};
  return cudaError_t(cu_launch(kept, grid, 1, 1, shape.block, 1, 1, fit.shared_bytes, 0, args, 0));
}
