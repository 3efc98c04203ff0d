#pragma once

#include "fit.cuh"

template <class Config, class Op>
static cudaError_t launch(const Arrays<Op>& v, cudaStream_t stream) {
  constexpr Shape shape{Config::block,         Config::block * Config::unroll * Config::vec_bytes,
                        Config::staging_bytes, Config::waves,
                        Config::resident,      Config::most_blocks,
                        Config::rows};
  constexpr int remembered = 64;
  static std::atomic<Fit> fits[remembered];
  int device = 0;
  if (const cudaError_t error = cudaGetDevice(&device)) return error;
  Fit fit = device < remembered ? fits[device].load(std::memory_order_relaxed) : Fit{};
  if (fit.blocks_per_wave == 0) {
    if (const cudaError_t error = find_fit(kernel<Op, Config>, shape, device, fit)) return error;
    if (device < remembered) fits[device].store(fit, std::memory_order_relaxed);
  }

  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config{};
  config.gridDim = grid_blocks(shape, v.n * sizeof(*v.out[0]), fit.blocks_per_wave);
  config.blockDim = shape.block;
  config.dynamicSmemBytes = fit.shared_bytes;
  config.stream = stream;
  config.attrs = &overlap;
  config.numAttrs = Config::dependent && fit.can_wait;
  return cudaLaunchKernelEx(&config, kernel<Op, Config>, v);
}
