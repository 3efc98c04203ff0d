#pragma once

#include "pieces.cuh"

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
