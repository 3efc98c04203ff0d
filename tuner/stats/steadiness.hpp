#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace vectune {

/// Samples that gather around two times, with few between them.
struct TwoGroups {
  double fast_us = 0;
  double slow_us = 0;
  double slow_share = 0;
  bool by_allocation = false;  ///< Each allocation's samples kept to one of the groups.
};

/// Samples that rose or fell through a race: the times of its first and last sixth.
struct Drift {
  double start_us = 0;
  double end_us = 0;
};

/// Why one time does not describe a run of samples.
struct Steadiness {
  std::optional<TwoGroups> two_groups;
  std::optional<Drift> drift;
};

/// The samples are in order of time, in `allocations` equal runs. Differences under 2% are ignored,
/// as are groups within two steps of the timer. Fewer than 30 samples count as steady.
Steadiness judge_steadiness(std::span<const double> samples_us, std::size_t allocations,
                            double step_us);

}  // namespace vectune
