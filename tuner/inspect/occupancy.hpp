#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "tuner/inspect/cubin.hpp"

namespace vectune {

struct Occupancy {
  int blocks_per_sm = 0;
  double share = 0;        ///< Of the threads that an SM can hold.
  const char* limit = "";  ///< "threads", "blocks", "registers" or "shared memory".
};

/// What one SM holds at once.
struct SmLimits {
  int arch;
  int warps;
  int blocks;
  int shared_kib;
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

/// Nothing for an architecture whose limits are not known. They do not follow from its number.
inline std::optional<Occupancy> occupancy_of(const Resources& kernel, int arch, int block,
                                             int dynamic_bytes) {
  const auto sm = std::ranges::find(sm_limits, arch, &SmLimits::arch);
  if (sm == sm_limits.end()) return std::nullopt;

  const auto rounded = [](int x, int unit) { return (x + unit - 1) / unit * unit; };
  const int warps = rounded(block, 32) / 32;
  Occupancy result{sm->warps / warps, 0, "threads"};
  const auto cap = [&](int blocks, const char* limit) {
    if (blocks < result.blocks_per_sm) result = {blocks, 0, limit};
  };
  cap(sm->blocks, "blocks");
  // Each quarter of an SM has 512 registers a lane, and hands them out in eights.
  cap(512 / rounded(std::clamp(kernel.registers, 1, 256), 8) * 4 / warps, "registers");
  const int shared = kernel.shared_bytes + dynamic_bytes + (arch < 80 ? 0 : 1024);
  if (shared > 0)
    cap(sm->shared_kib * 1024 / rounded(shared, arch < 80 ? 256 : 128), "shared memory");
  result.share = static_cast<double>(result.blocks_per_sm * warps) / sm->warps;
  return result;
}

}  // namespace vectune
