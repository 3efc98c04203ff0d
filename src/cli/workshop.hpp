#pragma once

#include "src/cli/commands.hpp"
#include "src/cli/console.hpp"
#include "src/job/tuning.hpp"

namespace vectune {

/// The GPU, the database and the progress bar of a command that tunes.
class Workshop {
 public:
  /// Throws bad input if the job leaves this GPU no config.
  Workshop(const CommonFlags& common, const Kernels& kernels, const Job& job,
           const DeviceFlags& device);

  TuningRun& tuning() { return *tuning_; }
  Progress& progress() { return progress_; }

  /// Compares the attempts' winners, prints them as `tune` does, and returns the exit status.
  int conclude(const Job& job, const TuningOptions& options, const std::vector<Attempt>& attempts,
               bool json);

 private:
  Progress progress_;
  Track track_;
  std::optional<Store> own_;
  std::optional<Store> shipped_;
  std::optional<Catalog> catalog_;
  std::optional<TuningRun> tuning_;
};

/// Says what went wrong, and returns the exit status.
int report_trouble(const std::vector<Attempt>& attempts, const TuningOptions& options);

}  // namespace vectune
