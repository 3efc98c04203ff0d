#pragma once

#include "tile.cuh"

template <class Config, class Array>
__device__ __forceinline__ void prefetch(const Array& array, const Tile<Config>& tile) {
#pragma unroll
  for (int k = 0; k < Config::unroll; ++k) {
    const void* const place = array.at(tile.row[k], tile.col[k]);
    if (tile.is_inside[k]) asm volatile("prefetch.global.L2 [%0];" ::"l"(place));
  }
}

// A dependent launch starts early, and may touch no array until the kernel before it has ended.
// But it may ask L2 for its inputs, since what that kernel writes goes through L2 too.
template <class Team, class... Arrays>
__device__ __forceinline__ void await_predecessor([[maybe_unused]] const Team& team,
                                                  [[maybe_unused]] const Arrays&... inputs) {
#if __CUDA_ARCH__ >= 900
  if constexpr (Team::Config::releases) {
    asm volatile("griddepcontrol.launch_dependents;");
    (prefetch(inputs, team.tile(0)), ...);
  }
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}
