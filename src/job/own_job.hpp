#pragma once

// The keys of a job file that describe a user's kernel. For this folder only.

#include "src/job/job.hpp"
#include "tuner/kernel/toml.hpp"

namespace vectune {

const std::vector<std::string>& own_keys();

/// From those keys and [space]. An error names the file and the line.
OwnKernel read_own_kernel(const std::string& path, const toml::table& file, const JobFlags& flags);

}  // namespace vectune
