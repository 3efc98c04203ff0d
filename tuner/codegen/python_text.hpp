#pragma once

// What the modules of `--format torch` share.

#include <functional>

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

/// How the function takes and returns its operands: in their order, but the optional ones last.
struct PythonSignature {
  PythonSignature(std::vector<Operand> operands,
                  const std::function<bool(const Operand&)>& is_optional,
                  const std::function<std::string(const Operand&)>& name_for);

  std::vector<std::string> parameters;  ///< As `def` has them.
  std::vector<Operand> optional, returned;
};

/// Files of templates/torch/ as one: the first's docstring, all imports, calls.py, driver.py, and
/// each one's code.
std::string python_runtime(const Templates& templates, const std::vector<std::string>& files);

/// A comment, which ends with the notes, and then the code. That is given its own fingerprint.
std::string python_module(const std::vector<Function>& functions, const std::string& name,
                          const std::function<std::string(std::string_view id)>& code,
                          const std::vector<std::string>& notes = {});

}  // namespace vectune
