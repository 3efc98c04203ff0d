#pragma once

#include "tuner/codegen/dispatch.hpp"
#include "tuner/families/own/kernel.hpp"

namespace vectune {

/// One self-contained header for a user's kernel.
std::string own_header(const OwnKernel& own, const std::vector<Function>& functions,
                       const Warn& warn);

/// To follow that header: for each function a `vectune_reference::NAME` with the same parameters,
/// which runs the job's reference kernel or config.
std::string own_references(const OwnKernel& own, const std::vector<Function>& functions);

}  // namespace vectune
