#pragma once

#include "regions.cuh"

// These are static: each source file may be built for other architectures.

// What the current device makes of a kernel.
enum Ability { unasked, cannot_run, can_run, can_start_early };

template <class Config, class Arguments>
static cudaError_t ask_ability(void (*kernel)(Arguments), Ability& ability) {
  constexpr int remembered = 64, usual_shared_bytes = 48 * 1024;
  static std::atomic<Ability> known[remembered];
  int device = 0, room = 0;
  if (const cudaError_t error = cudaGetDevice(&device)) return error;
  ability = device < remembered ? known[device].load(std::memory_order_acquire) : unasked;
  if (ability != unasked) return cudaSuccess;

  cudaFuncAttributes built{};
  cudaError_t e = cudaFuncGetAttributes(&built, kernel);
  if (!e) e = cudaDeviceGetAttribute(&room, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  if (!e && Config::shared_bytes > usual_shared_bytes && Config::shared_bytes <= room)
    e = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             Config::shared_bytes);
  if (e) return e;
  // The device alone does not say: code built for an older GPU has no cluster and no wait in it.
  const bool is_new = built.ptxVersion >= 90;
  ability = Config::shared_bytes > room || (Config::cluster > 1 && !is_new) ? cannot_run
            : is_new                                                        ? can_start_early
                                                                            : can_run;
  if (device < remembered) known[device].store(ability, std::memory_order_release);
  return cudaSuccess;
}

// False if the kernel cannot take these arrays or this device. Else `error` says how it went.
template <class Op, class Config, class Arguments, size_t Count>
static bool try_launch(void (*kernel)(Arguments), const Arguments& v,
                       const Region (&regions)[Count], cudaStream_t stream, cudaError_t& error) {
  if (Config::aligned && !are_aligned(regions, Config::lanes)) return false;
  Ability ability = unasked;
  if ((error = ask_ability<Config>(kernel, ability))) return true;
  if (ability == cannot_run) return false;

  // A block, or a cluster of them, takes so many units: vectors, groups or rows.
  constexpr size_t per_block =
      Op::reduces ? Config::block / Config::threads : Config::block * Config::unroll;
  const size_t units = v.rows * (v.cols / (!Op::reduces     ? Config::lanes
                                           : Op::group != 0 ? Op::group
                                                            : v.cols));
  // A grid past the limit of 2^31 - 1 makes the launch fail, where a smaller one would skip rows.
  const size_t blocks = std::max((units + per_block - 1) / per_block, size_t{1}) * Config::cluster;
  const unsigned grid = unsigned(std::min(blocks, size_t{0xffffffff})), block = Config::block;
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const unsigned attributes = Config::dependent && ability == can_start_early;
  const cudaLaunchConfig_t config{grid, block, Config::shared_bytes, stream, &overlap, attributes};
  error = cudaLaunchKernelEx(&config, kernel, v);
  return true;
}
