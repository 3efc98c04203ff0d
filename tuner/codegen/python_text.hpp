#pragma once

// What the modules of `--format torch` share.

#include "tuner/codegen/dispatch.hpp"

namespace vectune {

/// Throws bad input unless a module's function can have the name. Spaces separate those of `taken`.
void require_python_name(std::string_view name, std::string_view taken = {});

/// Any bytes, as they are written between three quotes.
std::string escaped(std::string_view text);
/// The same, deflated and in base 64.
std::string deflated(std::string_view bytes);
std::string tuple_of(const std::vector<std::string>& items);
std::string list_of_strings(const std::vector<std::string>& names);

/// The names of the function's parameters, in the order of the op's signature.
struct PythonNames {
  std::vector<std::string> names;
  std::string note;  ///< Says which array became `out`.
};
PythonNames python_names(const Op& op);

/// Files of templates/torch/ as one: the first's docstring, all imports, calls.py, driver.py, and
/// each one's code.
std::string python_runtime(const Templates& templates, const std::vector<std::string>& files);

/// The comment at the top.
std::string python_introduction(const std::vector<Function>& functions, const std::string& name,
                                const std::vector<std::string>& notes = {});

}  // namespace vectune
