#pragma once

#include "src/export/dispatch.hpp"

namespace vectune {

/// One self-contained header for a user's kernel.
std::string own_header(const Templates& templates, const std::vector<Function>& functions);

/// To follow that header: for each function a `vectune_reference::NAME` with the same parameters,
/// which runs the job's reference kernel or config.
std::string own_references(const Templates& templates, const std::vector<Function>& functions);

/// The kernel's parameter behind one of `Op::arguments`.
const OwnArgument& own_argument(const Op& op, const Argument& argument);

}  // namespace vectune
