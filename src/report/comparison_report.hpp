#pragma once

#include "src/report/json.hpp"
#include "src/results/comparison.hpp"

namespace vectune {

/// One workload's table, and how to fill its gaps. `what` names the job and op for `tune`.
std::string comparison_text(const std::array<GpuModel, 2>& gpus, const std::string& what,
                            const Op& op, const std::vector<Comparison>& sizes, bool all_round);

Json comparison_json(const Op& op, const Comparison& size);

}  // namespace vectune
