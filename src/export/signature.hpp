#pragma once

// The parameters of an exported function, in C++.

#include <string>
#include <vector>

#include "tuner/op/op.hpp"

namespace vectune {

/// "const T* x", "float alpha", "T* y", "size_t n", and "void* workspace" if it has one.
std::vector<std::string> declared_parameters(const Op& op, Dtype dtype, const std::string& element);

/// The braces that make an `Arrays` of those parameters, where `Element` names its element type.
std::string arrays_initializer(const Op& op);

/// Lines that say what the op computes.
std::vector<std::string> what_it_computes(const Op& op);

/// A C++ expression for the bytes of `rows` rows of `n` elements, both being expressions too.
std::string rows_bytes(const RowSum& how, Dtype dtype, const std::string& rows,
                       const std::string& n);

}  // namespace vectune
