#pragma once

// A database for other programs.

#include <iosfwd>

#include "src/job/kernels.hpp"

namespace vectune {

struct TrialRow {
  const GpuModel& gpu;
  const Race& race;
  const Trial& trial;
  std::optional<double> time_us;
};

/// Hands over one row at a time, since a database may not fit in memory.
using TrialRows = std::function<void(const std::function<void(const TrialRow&)>&)>;

TrialRows every_trial(const Store& store);
/// What `query` would answer, less the winners that have failed since.
TrialRows sound_winners(const Kernels& kernels, const Store& store);

void write_csv(const TrialRows& rows, std::ostream& out);

/// The T4 results format of Kernel Tuner and KTT, version 1.0.0.
void write_t4(const TrialRows& rows, std::ostream& out);

}  // namespace vectune
