#pragma once

// What a user's device code declares, where that gets in the way of tuning.

#include "tuner/source/user_source.hpp"

namespace vectune {

/// Whether it declares a number of this name, which a macro would break, with no `#ifndef` for it.
bool declares_variable(const UserSource& source, std::string_view name);

/// Whether it has a `__constant__` variable with no initializer.
bool has_unset_constant(const UserSource& source);

}  // namespace vectune
