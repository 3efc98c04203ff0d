#pragma once

#include "src/session/tuning.hpp"

namespace vectune {

/// What the program does for a run on several GPUs. The first two return an exit status.
struct FleetConsole {
  /// Calls `work` with a run on the GPU of this index, and reports any error.
  std::function<int(int index, const std::function<int(TuningRun&)>& work)> on_gpu;
  std::function<int(const std::vector<Attempt>&)> report_trouble;
  std::function<void(const std::string&)> print_error;
};

struct FleetOutcome {
  std::vector<Tuned> tuned;
  int status = 0;  ///< An interruption, or the first failure.
};

/// Tunes on every local GPU at once, each in a process of its own. GPUs of one model split the
/// job's problems, and then one of them concludes.
FleetOutcome tune_every_gpu(const Job& job, TuningOptions options, const FleetConsole& console);

}  // namespace vectune
