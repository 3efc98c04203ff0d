#pragma once

// How a user's kernel is compiled and launched.

#include "tuner/families/own/kernel.hpp"

namespace vectune {

/// On the arrays of `op`, which have the arguments' names. Its program compiles only if the kernel
/// takes the job's arguments. A launch that no GPU takes gives a plan with an `objection`.
Plan own_plan(const OwnKernel& own, const OwnCall& call, const Config& config, const Op& op,
              const Problem& problem, int sm_count);

/// That plan less its code, and so quicker to make.
Plan own_launches(const OwnKernel& own, const OwnCall& call, const Config& config, const Op& op,
                  const Problem& problem, int sm_count);

}  // namespace vectune
