#pragma once

#include "src/cli/commands.hpp"
#include "src/cli/console.hpp"
#include "src/session/tuning.hpp"

namespace vectune {

/// The run and the progress bar of a command that tunes.
struct Workshop {
  /// Throws bad input if the job leaves this GPU no config.
  Workshop(const CommonFlags& common, const Job& job, const DeviceFlags& device);

  Progress progress;
  TuningRun tuning;
};

}  // namespace vectune
