#pragma once

#include "tuner/codegen/dispatch.hpp"

namespace vectune {

/// Device source for the one config of `dispatch`, with its launch formulas in a comment.
std::string bare_kernel(const Dispatch& dispatch, const std::string& name);

/// The kernel of each launch: `name`, then `name_2`.
std::string entry_name(const std::string& name, std::size_t step);

}  // namespace vectune
