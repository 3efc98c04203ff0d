#pragma once

#include "entry.cuh"

template <class Config, class... Later, class Op>
static cudaError_t launch(const Arrays<Op>& v, cudaStream_t stream) {
  if constexpr (sizeof...(Later) > 0) {
    if (v.n > Config::last_n) return launch<Later...>(v, stream);  // A later row serves n.
  }
  constexpr int block = Config::block, remembered = 64;
  void (*const tuned)(Arrays<Op>) = kernel<Op, Config>;
  static std::atomic<Fit> fits[remembered];
  int device = 0;
  if (const cudaError_t error = cudaGetDevice(&device)) return error;
  Fit fit = device < remembered ? fits[device].load(std::memory_order_relaxed) : Fit{};
  if (fit.blocks_per_wave == 0) {
    int sms = 0, total = 0, kept = 0, held = 0, shared = Config::staging_bytes;
    cudaFuncAttributes built{};
    cudaError_t e = cudaFuncGetAttributes(&built, tuned);
    if (!e) e = cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device);
    if (!e) e = cudaDeviceGetAttribute(&total, cudaDevAttrMaxSharedMemoryPerMultiprocessor, device);
    if (!e) e = cudaDeviceGetAttribute(&kept, cudaDevAttrReservedSharedMemoryPerBlock, device);
    // To cap an SM at `resident` threads, ask for so much shared memory that one block more does
    // not fit. The request stays within the 48 KiB that every GPU grants without being asked.
    const int padded = std::min(total / (Config::resident / block + 1) - kept + 1, 48 * 1024);
    if (Config::resident > 0) shared = std::max(shared, padded);
    if (!e) e = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&held, tuned, block, shared);
    if (e) return e;
    // The device alone does not say: code built for an older GPU has no wait in it.
    fit = {unsigned(held * sms), static_cast<unsigned short>(shared), built.ptxVersion >= 90};
    if (device < remembered) fits[device].store(fit, std::memory_order_relaxed);
  }

  // A block per tile, or `waves` times the blocks that fit at once, which then stride. A grid past
  // the limit of 2^31 - 1 makes the launch fail, where a smaller one would skip tiles.
  constexpr size_t per_tile = block * Config::unroll * Config::vec_bytes / sizeof(*v.out[0]);
  size_t tiles = (v.n + per_tile - 1) / per_tile;
  if constexpr (Config::rows > 1) tiles *= Config::rows;  // So many blocks share each tile.
  if constexpr (Config::most_blocks > 0) tiles = std::min(tiles, size_t{Config::most_blocks});
  const size_t most = Config::waves > 0 ? Config::waves * fit.blocks_per_wave : 0xffffffff;
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const unsigned grid = unsigned(std::min(tiles, most)), attrs = Config::dependent && fit.can_wait;
  const cudaLaunchConfig_t config{grid, block, fit.shared_bytes, stream, &overlap, attrs};
  return cudaLaunchKernelEx(&config, tuned, v);
}
