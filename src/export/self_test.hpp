#pragma once

#include "src/export/dispatch.hpp"

namespace vectune {

/// To follow the header of these functions: a `main` that checks and times them, at `sizes` unless
/// it is given others.
std::string self_test(const Templates& templates, const std::vector<Function>& functions,
                      const std::vector<std::uint64_t>& sizes);

}  // namespace vectune
