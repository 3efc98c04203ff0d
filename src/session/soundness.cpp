#include "src/session/soundness.hpp"

#include <fmt/format.h>

#include "src/results/lineup.hpp"
#include "tuner/tune/heat.hpp"

namespace vectune {
namespace {

class WinnerChecker {
 public:
  WinnerChecker(TuningRun& tuning, const Workload& workload)
      : tuning_(tuning),
        op_(tuning.job().op(workload)),
        winners_(filtered(tuning.winners(workload), &Winner::is_comparable)),
        answers_(tuning.results().answers(tuning.job(), tuning.device().model, workload)) {
    for (const LastTrial& last : tuning.results().local()->last_trials(
             tuning.device().model, workload, op_.source_fingerprint(workload.dtype)))
      tried_.emplace(last.problem.extents(), to_string(last.config));
  }

  void check() {
    if (winners_.empty()) return;
    // A failure can bring in a fallback, which has to be checked in its turn.
    for (bool has_failed = true; has_failed;) {
      std::vector<Config> configs;
      for (const Lineup& lineup : lineups()) {
        for (const Lineup::Slot& slot : lineup.slots()) add_once(configs, slot.range.config);
      }
      has_failed = false;
      for (const Winner& winner : winners_) has_failed |= !check_at(winner.problem(), configs);
    }
    for (const Lineup& lineup : lineups())
      std::ranges::for_each(lineup.warnings(), tuning_.observer().warn);
  }

 private:
  /// Of an export that names the cache state, and of one that names what the job does.
  std::vector<Lineup> lineups() const {
    return {{tuning_.results(), tuning_.job(), winners_, choose_winners(winners_)},
            {tuning_.results(), tuning_.job(), answers_, choose_winners(answers_)}};
  }

  /// False if one failed that had not been tried there.
  bool check_at(const Problem& problem, const std::vector<Config>& configs) {
    const std::vector<Config> field = filtered(configs, [&](const Config& config) {
      return tried_.emplace(problem.extents(), to_string(config)).second &&
             op_.revived(config, tuning_.target(problem));
    });
    if (field.empty()) return true;
    tuning_.observer().progress("checking the winners at every size", 1);
    try {
      const Course course = tuning_.open(problem, std::nullopt);
      const Race heat = run_heat(course, field, 1);
      course.record(heat);
      return std::ranges::all_of(heat.trials,
                                 [](const Trial& each) { return each.status == TrialStatus::ok; });
    } catch (const NoRoom& error) {
      tuning_.observer().warn(fmt::format("the winners of other sizes are not checked for {}: {}",
                                          tuning_.job().describe(problem), error.what()));
      return true;
    }
  }

  TuningRun& tuning_;
  const Op& op_;
  std::vector<Winner> winners_;
  std::vector<Winner> answers_;
  std::set<std::pair<Extents, std::string>> tried_;
};

}  // namespace

void check_winners_everywhere(TuningRun& tuning) {
  for (const Workload& workload : tuning.job().workloads()) {
    if (!tuning.job().op(workload).is_general) WinnerChecker(tuning, workload).check();
  }
}

}  // namespace vectune
