#include "src/bench/scores.hpp"

#include "tuner/stats/estimate.hpp"

namespace vectune {
namespace {

template <class Predicate>
const Score* first(const std::vector<Score>& scores, Predicate holds) {
  const auto found = std::ranges::find_if(scores, holds);
  return found == scores.end() ? nullptr : &*found;
}

Showing outcome_of(const Estimate& ratio) {
  if (ratio.covers(1)) return Showing::cannot_tell;
  return ratio.value < 1 ? Showing::faster : Showing::slower;
}

}  // namespace

const Score* Scores::best() const {
  return first(all, [](const Score& score) { return score.outcome == Showing::best; });
}

const Score* Scores::of(Runner::Role role) const {
  return first(all, [&](const Score& score) { return has_role(*score.runner, role); });
}

const Score* Scores::of(const Runner& runner) const {
  return first(all, [&](const Score& score) { return score.runner == &runner; });
}

Scores scores_of(const Benchmark& benchmark) {
  Scores scores;
  for (const Runner& runner : benchmark.runners) {
    const std::vector<double>& samples = runner.trial.samples_us;
    if (runner.trial.status != TrialStatus::ok) continue;
    scores.all.push_back({&runner, estimate_time(samples, benchmark.allocations),
                          judge_steadiness(samples, benchmark.allocations)});
  }
  const Score* best = nullptr;
  for (const Score& score : scores.all) {
    if (has_role(*score.runner, Runner::Role::copy)) continue;
    if (best == nullptr || score.time_us.value < best->time_us.value) best = &score;
  }
  if (best == nullptr) return {};
  for (Score& score : scores.all) {
    if (&score == best) continue;
    score.ratio = estimate_ratio(score.runner->trial.samples_us, best->runner->trial.samples_us,
                                 benchmark.allocations);
    score.outcome = outcome_of(score.ratio);
  }
  return scores;
}

bool has_role(const Runner& runner, Runner::Role role) { return contains(runner.roles, role); }

std::vector<std::string> role_names(const Runner& runner) {
  constexpr std::array names = {"winner", "default", "given", "user", "copy", "all-rounder"};
  std::vector<std::string> found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (has_role(runner, static_cast<Runner::Role>(i))) found.emplace_back(names[i]);
  }
  return found;
}

Conditions conditions_of(const Benchmark& benchmark) {
  Conditions seen;
  std::set<int> clocks;
  std::set<std::string> reasons;
  for (const Health& health : benchmark.health) {
    if (health.sm_clock_mhz > 0) clocks.insert(health.sm_clock_mhz);
    seen.other_processes = std::max(seen.other_processes, health.other_processes);
    for (const std::string& reason : split(health.throttle_reasons, ',')) {
      if (!reason.empty()) reasons.insert(reason);
    }
  }
  if (!clocks.empty()) {
    seen.lowest_clock_mhz = *clocks.begin();
    seen.highest_clock_mhz = *clocks.rbegin();
  }
  seen.throttle_reasons.assign(reasons.begin(), reasons.end());
  return seen;
}

}  // namespace vectune
