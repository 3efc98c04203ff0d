#pragma once

#include "tuner/core/record.hpp"

namespace vectune {

/// Throw bad input for a record that no measurement could have given. Everything stored has passed
/// them, so every dump can be imported.
void validate(const Run& run);
void validate(const Race& race);

}  // namespace vectune
