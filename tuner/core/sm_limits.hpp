#pragma once

#include <algorithm>
#include <array>

namespace vectune {

/// What one SM holds at once.
struct SmLimits {
  int arch;
  int warps;
  int blocks;
  int shared_kib;

  /// Of shared memory, for each block.
  int reserved_bytes() const { return arch < 80 ? 0 : 1024; }
};

/// As in the toolkit's cuda_occupancy.h and cuda::arch_traits. sm_101 is sm_110's former name.
inline constexpr auto sm_limits = std::to_array<SmLimits>({{61, 64, 32, 96},
                                                           {70, 64, 32, 96},
                                                           {72, 64, 32, 96},
                                                           {75, 32, 16, 64},
                                                           {80, 64, 32, 164},
                                                           {86, 48, 16, 100},
                                                           {87, 48, 16, 164},
                                                           {88, 48, 16, 100},
                                                           {89, 48, 24, 100},
                                                           {90, 64, 32, 228},
                                                           {100, 64, 32, 228},
                                                           {101, 48, 24, 228},
                                                           {103, 64, 32, 228},
                                                           {110, 48, 24, 228},
                                                           {120, 48, 24, 100},
                                                           {121, 48, 24, 100}});

/// Of the architecture, or else of the latest one before it.
inline const SmLimits& nearest_sm_limits(int arch) {
  return *(
      std::ranges::upper_bound(sm_limits.begin() + 1, sm_limits.end(), arch, {}, &SmLimits::arch) -
      1);
}

}  // namespace vectune
