#pragma once

#include "src/results/lineup.hpp"

namespace vectune {

/// The table that closes `tune`: one workload's winners on one GPU.
std::string winners_table(const Op& op, std::span<const Winner> winners);

/// The same for its all-rounders, with their gain in each state.
std::string all_rounders_table(const Op& op, std::span<const Winner> winners);

/// What one config for all of these sizes would cost. Empty if that is not known.
std::string single_config_advice(const Op& op, std::span<const Winner> winners,
                                 const std::string& result_flags);

/// What `query` prints, with the first `top` finalists if that is not 0.
std::string answer_text(const Op& op, const Answer& answer, std::size_t top);
/// In its place, for an answer that `gets_general_kernel`.
std::string general_kernel_text(const Op& op, const Problem& problem,
                                std::span<const Winner> winners);

}  // namespace vectune
