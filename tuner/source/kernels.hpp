#pragma once

#include "tuner/source/outline.hpp"
#include "tuner/source/user_source.hpp"

namespace vectune {

/// The `__global__` functions that the file defines, but not those that a macro writes.
std::vector<KernelDeclaration> kernels_in(const Outline& outline);

}  // namespace vectune
