#pragma once

#include "src/job/comparison.hpp"
#include "src/report/json.hpp"

namespace vectune {

/// One workload's table, and how to fill its gaps. `what` names the job and op for `tune`.
std::string comparison_text(const std::array<GpuModel, 2>& gpus, const std::string& what,
                            const Config& usual, const std::vector<Comparison>& sizes);

Json comparison_json(const Comparison& size);

}  // namespace vectune
