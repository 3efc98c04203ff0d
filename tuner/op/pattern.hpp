#pragma once

// What a user says that an array holds, at one problem.

#include "tuner/op/op.hpp"

namespace vectune {

/// Throws bad input if the array's dtype cannot hold it.
Pattern pattern_of(const Op& op, const Array& array, const Problem& problem);

/// The same, and also if a file has another length, or a value that the dtype cannot hold.
void require_data(const Op& op, const Array& array, const Problem& problem);

}  // namespace vectune
