#pragma once

#include <algorithm>
#include <optional>

#include "tuner/core/sm_limits.hpp"
#include "tuner/inspect/cubin.hpp"

namespace vectune {

struct Occupancy {
  int blocks_per_sm = 0;
  double share = 0;        ///< Of the threads that an SM can hold.
  const char* limit = "";  ///< "threads", "blocks", "registers" or "shared memory".
};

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
  const int shared = kernel.shared_bytes + dynamic_bytes + sm->reserved_bytes();
  if (shared > 0)
    cap(sm->shared_kib * 1024 / rounded(shared, arch < 80 ? 256 : 128), "shared memory");
  result.share = static_cast<double>(result.blocks_per_sm * warps) / sm->warps;
  return result;
}

}  // namespace vectune
