#pragma once

// A user's kernel as an op.

#include "tuner/op/op.hpp"

namespace vectune {

/// From now on `find_op` knows it, in place of any other of the same file name and kernel.
Op own_op(OwnKernel own);

/// Also without the job, which alone can tell whether such results are stale.
bool is_own_op(std::string_view key);

/// The kernel's `check`, in its arguments' names. Throws bad input if it is no expression.
Op check_op(const OwnKernel& own);
/// What the check is evaluated in: f64, unless all its arrays hold integers.
Dtype check_dtype(const OwnKernel& own, Dtype dtype);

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
void require_own_dtype(const OwnKernel& own, Dtype dtype);

}  // namespace vectune
