#pragma once

#include "tuner/families/own/declared_types.hpp"

namespace vectune {

/// With nvcc's help, if the job may ask compilers and the text does not tell.
UserSource load_own_source(const OwnKernel& own, const std::filesystem::path& file,
                           const Overrides& overrides = {});

/// For a kernel with no arguments yet. Chooses the macros and the compiler as for a whole job.
DeclaredTypes ask_for_types(OwnKernel& own, Dtype dtype);

/// Comes once the job is read, but for its check. Chooses the macros and the compiler, gives each
/// argument and constant the type that the source has for it, and each constant its length.
/// `dtypes` are those that the job names, if any. Throws bad input where the two disagree.
void bind_to_source(OwnKernel& own, std::vector<Dtype> dtypes);

}  // namespace vectune
