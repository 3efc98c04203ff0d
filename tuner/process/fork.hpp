#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace vectune {

struct ForkResult {
  std::optional<int> status;  ///< Nothing if a signal ended it.
  std::string message;        ///< Encoded, or empty.
};

/// Runs the tasks at once, each in a copy of this process, which must have no other thread. All are
/// interrupted if this process is, or dies.
std::vector<ForkResult> run_forked(const std::vector<std::function<ForkResult()>>& tasks);

}  // namespace vectune
