#include "tuner/core/trial.hpp"

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

/// In the order of the enum. These names are stored in databases and dumps.
const std::vector<std::string>& status_names() {
  static const std::vector<std::string> names = {
      "ok",      "over_limit", "compile_error", "wrong_output",
      "crashed", "timed_out",  "out_of_memory", "bad_timer"};
  return names;
}

}  // namespace

TrialStatus parse_trial_status(std::string_view text) {
  return parse_name<TrialStatus>("trial status", text, status_names());
}

std::string name_of(TrialStatus status) { return status_names()[static_cast<int>(status)]; }

bool is_transient(TrialStatus status) { return contains(transient_statuses, status); }

}  // namespace vectune
