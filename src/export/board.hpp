#pragma once

// What the GPU MODE leaderboard asks for.

#include "tuner/core/gpu.hpp"
#include "tuner/families/family.hpp"

namespace vectune {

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
Board board_for(const Op& op, const Workload& workload);

/// Why a submission cannot run a complete config on the GPU as it was timed, or nothing if it can.
std::optional<std::string> board_objection(const Op& op, const Workload& workload,
                                           const Config& config, const BoardGpu& gpu);

}  // namespace vectune
