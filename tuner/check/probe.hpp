#pragma once

// Tells the checking kernels what a problem computes.

#include "tuner/op/numbers.hpp"

namespace vectune {

/// The op's formula, with the scalars that callers give at their timed values. Empty if the op has
/// a reference.
Program program_of(const Op& op, Dtype dtype);
/// The scalar that an instruction of that program stands for, or null.
const Operand* scalar_at(const Op& op, int instruction);
/// The arrays behind the program's inputs or outputs.
std::vector<std::string> arrays_behind(const Op& op, bool (Operand::*has_role)() const);

/// One of the op's arrays, less its address and what depends on the size.
ProbeArray probe_array(const Op& op, const Operand& array, Dtype dtype, Data data);

/// The check of a problem, less the arrays.
Probe formula_probe(const Op& op, const Problem& problem);

/// The checking kernels, in modules that compile side by side. A check by rows has its reference in
/// the last. `by_tolerance`: some plan will be checked so.
std::vector<std::string> probe_sources(const Op& op, Dtype dtype, bool by_tolerance);

/// Whether checking a config also measures its error. Integers and summable data have none.
bool tells_accuracy(const Op& op, Dtype dtype);

}  // namespace vectune
