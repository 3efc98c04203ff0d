#pragma once

#include <algorithm>

#include "tuner/inspect/cubin.hpp"

namespace vectune {

struct Occupancy {
  int blocks_per_sm = 0;
  double share = 0;        ///< Of the threads that an SM can hold.
  const char* limit = "";  ///< "threads", "blocks", "registers" or "shared memory".
};

/// By the CUDA programming guide's table of compute capabilities.
inline Occupancy occupancy_of(const Resources& kernel, int arch, int block, int dynamic_bytes) {
  const bool is_large = arch < 75 || arch == 80 || (arch >= 90 && arch < 110);
  const int most_warps = is_large ? 64 : arch == 75 ? 32 : 48;
  const int most_blocks = is_large ? 32 : arch < 89 ? 16 : 24;
  int shared_kib = arch < 90 || arch >= 120 ? 100 : 228;
  if (arch == 80 || arch == 87) shared_kib = 164;
  if (arch < 80) shared_kib = arch == 75 ? 64 : 96;

  const auto rounded = [](int x, int unit) { return (x + unit - 1) / unit * unit; };
  const int warps = rounded(block, 32) / 32;
  Occupancy result{most_warps / warps, 0, "threads"};
  const auto cap = [&](int blocks, const char* limit) {
    if (blocks < result.blocks_per_sm) result = {blocks, 0, limit};
  };
  cap(most_blocks, "blocks");
  // Each quarter of an SM has 512 registers a lane, and hands them out in eights.
  cap(512 / rounded(std::clamp(kernel.registers, 1, 256), 8) * 4 / warps, "registers");
  const int shared = kernel.shared_bytes + dynamic_bytes + (arch < 80 ? 0 : 1024);
  if (shared > 0) cap(shared_kib * 1024 / rounded(shared, arch < 80 ? 256 : 128), "shared memory");
  result.share = static_cast<double>(result.blocks_per_sm * warps) / most_warps;
  return result;
}

}  // namespace vectune
