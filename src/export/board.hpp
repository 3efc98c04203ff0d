#pragma once

// What the GPU MODE leaderboard asks for.

#include <cstdint>
#include <string>
#include <string_view>

#include "tuner/core/gpu.hpp"
#include "tuner/core/problem.hpp"

namespace vectune {

/// The only size that vectoradd_v2 ranks.
inline constexpr std::uint64_t ranked_add_size = std::uint64_t{16384} * 16384;

/// A GPU that the board runs submissions on.
struct BoardGpu {
  std::string name;
  int arch = 0;
};

/// By its name in any letter case. Throws bad input for any other.
BoardGpu parse_board_gpu(std::string_view text);

/// Whether `model` is a whole card of that name. The board does not say which variant it has.
bool is_kind_of(const GpuModel& model, const BoardGpu& gpu);

/// The board's GPU that `model` is a kind of. Throws bad input if there is none.
BoardGpu board_gpu_of(const GpuModel& model);

/// Throws bad input unless a board times this workload.
void require_board_for(const Workload& workload);

}  // namespace vectune
