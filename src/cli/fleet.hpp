#pragma once

#include "src/cli/commands.hpp"
#include "src/job/tuning.hpp"

namespace vectune {

/// Tunes on every local GPU at once, each in a process of its own. GPUs of one model split the
/// job's problems, and then one of them compares the winners and reports. Returns the exit status.
int tune_every_gpu(const CommonFlags& common, const Kernels& kernels, const Job& job,
                   const DeviceFlags& flags, TuningOptions options);

}  // namespace vectune
