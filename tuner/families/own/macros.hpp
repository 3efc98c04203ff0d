#pragma once

#include "tuner/families/own/kernel.hpp"

namespace vectune {

/// Decides for each parameter what it is to each file: a macro, a value that the file gives way on,
/// or nothing. Reloads a file that gives way. Throws bad input for a parameter that nothing uses.
void choose_macros(OwnKernel& own);

/// Those to define before the call's file.
std::vector<Macro> macros_of(const OwnCall& call, const Config& config, Dtype dtype);

/// Whether the job's dtype reaches the source, as a macro or a template argument.
bool takes_dtype(const OwnKernel& own);

}  // namespace vectune
