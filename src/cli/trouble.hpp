#pragma once

#include "src/session/tuning.hpp"

namespace vectune {

/// Says what went wrong, and returns the exit status.
int report_trouble(const Job& job, const std::vector<Attempt>& attempts,
                   const TuningOptions& options);

}  // namespace vectune
