#pragma once

#include <span>
#include <string>
#include <vector>

#include "db/lookup.hpp"

namespace vectune {

/// Sets the ways to sum rows side by side, with their times and errors. There is a table for each
/// GPU, dtype, cache state and K of which `winners` holds more than one way.
std::vector<std::string> ways_tables(std::span<const Winner> winners);

}  // namespace vectune
