#pragma once

#include "tuner/families/own/copies.hpp"
#include "tuner/jit/compiler.hpp"

namespace vectune {

/// One copy, built for one architecture.
struct CopyImage {
  int arch = 0;
  Listing listing;
};

/// What to build for that. Its first kernels are the copy's.
CompileUnit image_unit(const OwnKernel& own, const OwnCall& call, const Copy& copy);

/// As machine code, for a file whose device code is not the same out of its place. Each copy has
/// its images, by ascending architecture.
CopiesText compiled_copies(const OwnKernel& own, const Copies& copies,
                           const std::vector<std::vector<CopyImage>>& images,
                           const Templates& templates);

}  // namespace vectune
