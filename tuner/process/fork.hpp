#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace vectune {

struct ForkResult {
  std::optional<int> status;  ///< Nothing if a signal ended it.
  std::string output;
};

/// Runs the tasks at once, each in a copy of this process, which must have no other thread. A task
/// returns its exit status, and must flush its standard output. All are interrupted if this process
/// is, or dies.
std::vector<ForkResult> run_forked(const std::vector<std::function<int()>>& tasks);

}  // namespace vectune
