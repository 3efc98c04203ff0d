#pragma once

// What the types in a kernel's declaration say of its dtypes.

#include "tuner/families/own/kernel.hpp"

namespace vectune {

/// The dtype that a C++ type stands for. Nothing for structs, template parameters, and vectors such
/// as `float4`, which often only carry bytes.
std::optional<Dtype> dtype_named(std::string_view type);
/// As an argument's `type`. Empty if it is not known.
std::string scalar_type_named(std::string_view type);

/// The dtype that the kernel declares for the first array that has no `type`.
std::optional<Dtype> declared_dtype(const OwnKernel& own);
/// For a user who names none: also what `float4` suggests, or f16 for a kernel that takes any.
/// Throws bad input if the kernel does not tell.
Dtype likely_dtype(const OwnKernel& own);

/// Throws bad input if the kernel declares other arrays than the dtype gives it.
void require_declared_dtype(const OwnKernel& own, Dtype dtype);

}  // namespace vectune
