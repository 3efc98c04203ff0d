#pragma once

// How a user's kernel is compiled and launched.

#include "tuner/kernel/plan.hpp"

namespace vectune {

/// A program with the config's kernel, which compiles only if that takes the job's arguments.
CompileUnit own_unit(const OwnKernel& own, const OwnLaunch& launch, const Config& config,
                     Dtype dtype);

/// `op` is the problem's, or has its `arguments` on the problem's arrays. A launch that no GPU
/// takes gives a plan with an `objection`.
Plan own_plan(const Op& op, const OwnLaunch& launch, const Config& config, const Problem& problem);

/// Of the job's reference kernel or config. Nothing if it has a `check`.
std::optional<Plan> reference_plan(const Problem& problem);

std::string own_fingerprint(const OwnKernel& own);

}  // namespace vectune
