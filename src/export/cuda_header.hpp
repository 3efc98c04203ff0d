#pragma once

#include "src/export/dispatch.hpp"

namespace vectune {

/// One self-contained header.
std::string cuda_header(const Templates& templates, const std::vector<Function>& functions);

}  // namespace vectune
