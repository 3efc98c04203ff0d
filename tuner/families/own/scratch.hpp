#pragma once

#include "tuner/families/own/kernel.hpp"

namespace vectune {

/// For each scratch array, the most elements that the reference or a config of the space uses. It
/// leaves out the configs that the constraints or the limits of a launch rule out, as far as a
/// bounded search shows them.
std::vector<std::uint64_t> most_own_scratch(const OwnKernel& own, const Op& op,
                                            const Problem& problem, int sm_count);

}  // namespace vectune
