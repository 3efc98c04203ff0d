#pragma once

#include "tuner/codegen/dispatch.hpp"

namespace vectune {

/// One Python file with a function `name`, which picks among `functions` by its tensors' dtype.
/// Throws bad input for a name that Python or the file itself reserves.
std::string torch_module(const std::vector<Function>& functions, const std::string& name);

}  // namespace vectune
