#pragma once

#include "tuner/families/own/copies.hpp"

namespace vectune {

/// As the user's device code, for the includer's nvcc to build.
CopiesText source_copies(const OwnKernel& own, const Copies& copies);

}  // namespace vectune
