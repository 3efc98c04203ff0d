#include "src/results/mostly_wrong.hpp"

#include <fmt/format.h>

#include <set>

namespace vectune {
namespace {

// Stored verdicts are known by it.
constexpr std::string_view mostly_wrong = "most configs were WRONG";

}  // namespace

std::optional<std::string> mostly_wrong_warning(const Op& op, const Target& target,
                                                const std::vector<Race>& races) {
  std::set<std::string> right;
  std::set<std::string> wrong;
  for (const Race& race : races) {
    for (const Trial& trial : race.trials) {
      if (trial.status == TrialStatus::ok) right.insert(to_string(trial.config));
      if (trial.status == TrialStatus::wrong_output && op.revived(trial.config, target))
        wrong.insert(to_string(trial.config));
    }
  }
  for (const std::string& config : wrong) right.erase(config);
  const bool only_default = right == std::set{to_string(op.default_config())};
  if (wrong.empty() || (wrong.size() <= right.size() && !only_default)) return std::nullopt;
  return fmt::format(
      "{}: {} of the {} that ran. {}. Unless the kernel is at fault, the job is: an output that "
      "depends on the config, such as partial sums, has to be `scratch`, with a second launch to "
      "finish it; another order of additions may need a larger `tolerance`; or the data does not "
      "suit the kernel (docs/own-data.md)",
      mostly_wrong, wrong.size(), wrong.size() + right.size(),
      only_default ? "Only the default passed, so nothing was tuned"
                   : "The winner is only the best of the rest");
}

std::optional<std::string> mostly_wrong_warning(const Race& verdict) {
  for (const std::string& warning : verdict.warnings) {
    if (warning.starts_with(mostly_wrong)) return warning;
  }
  return std::nullopt;
}

}  // namespace vectune
