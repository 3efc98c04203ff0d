#pragma once

// Tells the checking kernels what a problem computes.

#include "tuner/op/numbers.hpp"

namespace vectune {

/// The op's formula, with each scalar at its `timed_scalar`. Empty if the op has a reference.
Program program_of(const Op& op, Dtype dtype);
/// The scalar that an instruction of that program stands for, or null.
const Operand* scalar_at(const Op& op, int instruction);
/// The arrays behind the program's inputs or outputs.
std::vector<std::string> arrays_behind(const Op& op, bool (Operand::*has_role)() const);

/// How far off a result in the array may be, in a check by tolerance.
double tolerance_of(const Op& op, const Operand& array, Dtype dtype);

/// The check of a problem, less the arrays' addresses. `data` has an entry for each array.
Probe probe_of(const Op& op, const Problem& problem, const std::vector<Data>& data);

/// Whether checking a config also measures its error. Integers and summable data have none.
bool tells_accuracy(const Op& op, Dtype dtype);

}  // namespace vectune
