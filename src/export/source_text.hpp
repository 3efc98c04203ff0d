#pragma once

// Putting a user's words into generated source.

#include <string>
#include <string_view>
#include <vector>

#include "tuner/op/op.hpp"

namespace vectune {

/// Throws bad input unless `name` can name a function in C++.
void require_function_name(std::string_view name);

/// The names of the op's arguments, changed where C++, Python or the export has a use for one.
std::vector<std::string> parameter_names(const Op& op);

/// The lines as comments. No text can end a comment early or carry it over a line's end.
std::string comment(const std::vector<std::string>& lines, const std::string& marker = "//");

/// Throws bad input, which says `why`, if a line of `text` holds `word` in any letter case.
/// Edited templates and GPU names are the user's text, and can hold anything.
void refuse_lines_with(std::string_view text, std::string_view word, std::string_view why);

}  // namespace vectune
