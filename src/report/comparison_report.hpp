#pragma once

#include "src/job/comparison.hpp"
#include "src/report/json.hpp"

namespace vectune {

/// One workload's table, and how to fill its gaps. `op` is as the user spelt it.
std::string comparison_text(const std::array<GpuModel, 2>& gpus, const Op& op, const Config& usual,
                            const std::vector<Comparison>& sizes);

Json comparison_json(const Comparison& size);

}  // namespace vectune
