#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "tuner/core/config.hpp"

namespace vectune {

enum class TrialStatus {
  ok,
  over_limit,
  compile_error,
  wrong_output,
  crashed,
  timed_out,
  out_of_memory,
  bad_timer,
};

TrialStatus parse_trial_status(std::string_view text);
std::string name_of(TrialStatus status);

/// These say more about the moment than about the config, so a later run tries the config again.
inline constexpr std::array transient_statuses = {
    TrialStatus::timed_out, TrialStatus::out_of_memory, TrialStatus::bad_timer};
bool is_transient(TrialStatus status);
/// These show that the kernel is at fault.
inline constexpr std::array faulty_statuses = {TrialStatus::wrong_output, TrialStatus::crashed};

/// One config in one race: its samples, or why it has none.
struct Trial {
  Config config;
  TrialStatus status = TrialStatus::ok;
  std::string detail;
  std::vector<double> samples_us;

  bool operator==(const Trial&) const = default;
};

}  // namespace vectune
