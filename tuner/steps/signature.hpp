#pragma once

// The parameters of an exported function, in C++.

#include "tuner/op/op.hpp"

namespace vectune {

/// "const T* x", "float alpha", "T* y", "size_t n", and "void* workspace" if it has one.
std::vector<std::string> declared_parameters(const Op& op, Dtype dtype, const std::string& element);

/// The braces that make an `Arrays` of those parameters, where `Element` names its element type.
std::string arrays_initializer(const Op& op);

/// The items with commas between, on lines of at most so many columns, the first of which follows
/// `start`.
std::vector<std::string> wrapped(const std::string& start, const std::vector<std::string>& items,
                                 std::string_view end, std::size_t columns = 100);

}  // namespace vectune
