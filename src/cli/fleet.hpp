#pragma once

#include <functional>

#include "src/cli/commands.hpp"

namespace vectune {

/// Runs `tune` for each local GPU at once, each in a process of its own, and prints their results
/// as one. GPUs of one model split the job's problems. Returns the exit status.
int tune_every_gpu(const CommonFlags& common, const Job& job,
                   const std::function<int(const Job& share, int device_index)>& tune);

}  // namespace vectune
