#pragma once

// Which kernels the flags of `inspect` ask for.

#include "src/cli/commands.hpp"
#include "src/report/inspection.hpp"

namespace vectune {

/// Of the job, the source or the built file. The same flags with other compiler flags give the same
/// kernels in the same order.
std::vector<Inspection> inspect_subjects(const CommonFlags& common, const InspectFlags& flags);

}  // namespace vectune
