#pragma once

#include "src/cli/commands.hpp"
#include "src/job/kernels.hpp"

namespace vectune {

Kernels load_kernels(const CommonFlags& common);

/// Warns if a user's kernel has constant data that only its host code would set.
void warn_of_unset_data(const Op& op);

}  // namespace vectune
