#pragma once

#include "src/export/dispatch.hpp"

namespace vectune {

/// Device source for the one config of `dispatch`, with its launch formula in a comment.
std::string bare_kernel(const Templates& templates, const Dispatch& dispatch);

/// The dynamic shared memory that a block of the config gets on an architecture.
unsigned shared_bytes_on(const Config& config, int arch);

}  // namespace vectune
