#pragma once

#include "src/export/dispatch.hpp"

namespace vectune {

/// One self-contained header, with a function for each dispatch.
std::string cuda_header(const Templates& templates, const std::vector<Dispatch>& dispatches);

}  // namespace vectune
