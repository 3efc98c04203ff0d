#pragma once

#include "tuner/core/record.hpp"
#include "tuner/kernel/plan.hpp"

namespace vectune {

/// A kernel for the worker to load and check. Later requests name it by its id.
struct Enrolment {
  std::size_t id = 0;
  std::string module;
  // The rest is from its `Plan`.
  Plan::Kind kind = Plan::Kind::built_in;
  std::vector<PlannedLaunch> launches;
  std::size_t main = 0;
  std::string entry;
  FixedLaunch fixed;
};

struct Verification {
  TrialStatus status = TrialStatus::ok;
  std::string detail;
  int blocks_per_sm = 0;
  Accuracy accuracy;
};

}  // namespace vectune
