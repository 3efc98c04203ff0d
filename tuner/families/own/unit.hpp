#pragma once

#include "tuner/families/own/kernel.hpp"

namespace vectune {

/// What is compiled for a config. Its kernels are those of the launches, and its variables the
/// job's constants.
CompileUnit own_unit(const OwnKernel& own, const OwnCall& call, const Config& config, Dtype dtype);

}  // namespace vectune
