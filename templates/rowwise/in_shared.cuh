#pragma once

#include "pieces.cuh"

// From sm_80 on, with no register between.
template <class One>
__device__ __forceinline__ void start_copy(One& piece, const void* place) {
#pragma unroll
  for (int i = 0; i < One::units; ++i) {
    const auto to = static_cast<unsigned>(__cvta_generic_to_shared(piece.unit + i));
    const auto* const from = static_cast<const typename One::Unit*>(place) + i;
    if constexpr (sizeof *from == 16) {
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
    } else {
      asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(from),
                   "n"(sizeof *from)
                   : "memory");
    }
  }
}

// Copies the team's stretch to shared memory, and gives a function from a tile to its values. A
// thread reads back only what it has put there, and so needs no barrier.
template <class Team, class Array>
__device__ __forceinline__ auto in_shared(Team& team, const Array& array) {
  using Config = typename Team::Config;
  using One = Piece<Config, Array>;
  One* const slots = reinterpret_cast<One*>(team.unused_shared) + threadIdx.x;
  team.unused_shared += Team::known_passes * Config::unroll * Config::block * One::bytes;
  const auto slot = [slots](unsigned pass, int k) {
    return slots + (pass * Config::unroll + k) * Config::block;
  };
  team.for_each_tile([&](const Tile<Config>& tile) {
#if __CUDA_ARCH__ >= 800
    constexpr bool is_direct = sizeof(typename One::Unit) >= 4;
#else
    constexpr bool is_direct = false;
#endif
    if constexpr (is_direct) {
#pragma unroll
      for (int k = 0; k < Config::unroll; ++k) {
        if (tile.is_inside[k]) start_copy(*slot(tile.pass, k), array.at(team.row, tile.col[k]));
      }
    } else {
      const Pieces<Config, Array> pieces = fetch(array, tile);
#pragma unroll
      for (int k = 0; k < Config::unroll; ++k) *slot(tile.pass, k) = pieces.of[k];
    }
  });
  return [slot](const Tile<Config>& tile) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    Pieces<Config, Array> pieces;
#pragma unroll
    for (int k = 0; k < Config::unroll; ++k) {
      if (tile.is_inside[k]) pieces.of[k] = *slot(tile.pass, k);
    }
    return pieces.template values<typename Team::Real>();
  };
}
