#pragma once

#include "tuner/families/rowwise/op.hpp"

namespace vectune {

/// Defines `name` as the templates' `Op`. Its arrays and scalars have their canonical names.
std::string op_struct(const RowOp& op, Dtype dtype, std::string_view name);

/// What that struct and its kernel need.
std::vector<std::string> template_files_of(const RowOp& op, Dtype dtype);

}  // namespace vectune
