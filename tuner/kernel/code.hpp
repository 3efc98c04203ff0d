#pragma once

// The CUDA source that is generated around the templates, for timing and for exports alike.

#include <string>
#include <vector>

#include "tuner/kernel/steps.hpp"

namespace vectune {

/// "Bf16", the templates' struct for a dtype, and "float", the type that it computes in.
std::string type_struct(Dtype dtype);
std::string real_type(Dtype dtype);

/// The templates that `op_struct` needs before it.
std::vector<std::string> op_files(const Op& op, Dtype dtype);

/// Defines `name` as the op's arithmetic, the `Op` of the templates.
std::string op_struct(const Op& op, Dtype dtype, std::string_view name);

/// A struct of the step's compile-time constants, with a `run` that calls its function.
/// `extra_members` goes into it as it is.
std::string step_struct(const Step& step, std::string_view name,
                        std::string_view extra_members = {});

/// An `extern "C"` kernel that takes an `Arrays` of the struct `op`, and runs the struct `step`.
std::string entry_point(std::string_view name, std::string_view op, std::string_view step);

}  // namespace vectune
