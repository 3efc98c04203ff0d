#pragma once

// A database for other programs.

#include <iosfwd>

#include "src/results/results.hpp"

namespace vectune {

struct TrialRow {
  const GpuModel& gpu;
  const std::string& op_title;
  const Race& race;
  const Trial& trial;
  std::optional<double> time_us;
};

/// Hands over one row at a time, since a database may not fit in memory.
using TrialRows = std::function<void(const std::function<void(const TrialRow&)>&)>;

/// These two take results that are only local.
TrialRows every_trial(const Results& results);
/// Each state's winners, less those that have failed since.
TrialRows sound_winners(const Results& results);

void write_csv(const TrialRows& rows, std::ostream& out);

/// The T4 results format of Kernel Tuner and KTT, version 1.0.0.
void write_t4(const TrialRows& rows, std::ostream& out);

}  // namespace vectune
