#pragma once

// Holds a job's arguments against the types that its kernels take.

#include "tuner/families/own/declared_types.hpp"

namespace vectune {

/// One place where a kernel takes an argument, at one of the job's dtypes.
struct ArgumentUse {
  std::string kernel;
  Dtype dtype = Dtype::f16;
  DeclaredParameter parameter;
  bool is_from_compiler = false;
};
using ArgumentUses = std::map<std::string, std::vector<ArgumentUse>>;

/// Throws bad input if a kernel takes more or fewer, or a pointer for a scalar, or the like.
void add_uses(ArgumentUses& uses, const OwnKernel& own, const OwnCall& call,
              const DeclaredTypes& declared, Dtype dtype);

/// For a job that names no dtype. Sets its `declared_dtype` and `usual_dtype`, as far as they show.
void find_dtype(OwnKernel& own, const ArgumentUses& uses);

/// Gives a type to each argument that does not have the job's dtype. Throws bad input where the
/// job and the kernels disagree.
void settle_types(OwnKernel& own, const ArgumentUses& uses);

/// Gives each constant its type and its length.
void settle_constants(OwnKernel& own, const DeclaredTypes& declared, Dtype dtype);

}  // namespace vectune
