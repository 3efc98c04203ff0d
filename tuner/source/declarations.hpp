#pragma once

// What a user's device code declares.

#include "tuner/source/user_source.hpp"

namespace vectune {

/// Null if the source has no such kernel to be seen, or several. `kernel` may have template
/// arguments.
const KernelDeclaration* find_declaration(const UserSource& source, std::string_view kernel);

/// `scale` of `ns::scale<float, 4>`.
std::string bare_name(std::string_view name);

/// Whether it has the form of such a name, and is safe to put into code.
bool is_cpp_name(const std::string& name);

/// Throws bad input unless `kernel` may name one of the source's.
void require_kernel(const UserSource& source, const std::string& kernel);

/// Whether it declares something of this name, which a macro would break, with no `#ifndef` for it.
bool declares_variable(const UserSource& source, std::string_view name);

/// Why a parameter of this name may not do what its user expects, as the rest of a sentence about
/// it. Empty if there is no doubt.
std::string doubt_about_parameter(const UserSource& source, std::string_view name);

/// The names of its `__constant__` variables with no initializer. A template's ends in `<dtype>`.
std::vector<std::string> unset_constants(const UserSource& source);

}  // namespace vectune
