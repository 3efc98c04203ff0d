#pragma once

#include "tuner/families/job_file.hpp"
#include "tuner/families/own/kernel.hpp"

namespace vectune {

/// Comes once the job is read, but for its check. Chooses the macros and the compiler, gives each
/// argument and constant the type that the source has for it, and each constant its length. Throws
/// bad input where the job and the source disagree.
void bind_to_source(OwnKernel& own);

}  // namespace vectune
