#pragma once

// What a user's device code declares.

#include "tuner/source/user_source.hpp"

namespace vectune {

/// Null if the source has no such kernel to be seen, or several. `kernel` may have template
/// arguments.
const KernelDeclaration* find_declaration(const UserSource& source, std::string_view kernel);

/// Throws bad input unless `kernel` may name one of the source's, and is safe to put into code.
void require_kernel(const UserSource& source, const std::string& kernel);

/// Whether it declares something of this name, which a macro would break, with no `#ifndef` for it.
bool declares_variable(const UserSource& source, std::string_view name);

/// The names of its `__constant__` variables with no initializer.
std::vector<std::string> unset_constants(const UserSource& source);

}  // namespace vectune
