#pragma once

#include "src/job/tuning.hpp"

namespace vectune {

/// What `tune` closes with: the stored winners of the problems that have one.
std::string tuning_text(const TuningRun& tuning, const Job& job,
                        const std::vector<Attempt>& attempts);
std::string tuning_json(const TuningRun& tuning, const Job& job,
                        const std::vector<Attempt>& attempts, Seconds elapsed);

}  // namespace vectune
