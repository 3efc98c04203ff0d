#pragma once

// Putting a user's words into generated source.

#include "tuner/op/op.hpp"

namespace vectune {

/// Throws bad input unless `name` can name a function in C++.
void require_function_name(std::string_view name);

/// Whether exports can give this name to the parameter for an axis.
bool can_name_axis(std::string_view name);

/// The names in the op's signature, changed where C++, Python or the export has a use for one.
std::vector<std::string> parameter_names(const Op& op);

/// Of `names`, which has one for each operand of the signature, those in a role, as the kernels
/// order them.
std::vector<std::string> in_kernel_order(const Op& op, const std::vector<std::string>& names,
                                         bool (Operand::*has_role)() const);

/// The kernel of each launch in a bare export: `name`, then `name_2`.
std::string entry_name(const std::string& name, std::size_t launch);

/// The lines as comments. No text can end a comment early or carry it over a line's end.
std::string comment(const std::vector<std::string>& lines, const std::string& marker = "//");

/// Throws bad input, which says `why`, if a line of `text` holds `word` in any letter case.
/// Edited templates and GPU names are the user's text, and can hold anything.
void refuse_lines_with(std::string_view text, std::string_view word, std::string_view why);

}  // namespace vectune
