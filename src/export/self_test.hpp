#pragma once

#include "tuner/codegen/dispatch.hpp"

namespace vectune {

/// To follow the header of these functions: a `main` that checks and times them, at `shapes` unless
/// it is given others.
std::string self_test(const std::vector<Function>& functions, const std::vector<Extents>& shapes);

}  // namespace vectune
