#pragma once

#include "db/lookup.hpp"
#include "src/job/job.hpp"

namespace vectune {

/// Sets the job's ways to one goal side by side, with their times and errors. There is a table for
/// each GPU, dtype, cache state and goal of which `winners` holds more than one way.
std::vector<std::string> ways_tables(const Job& job, std::span<const Winner> winners);

}  // namespace vectune
