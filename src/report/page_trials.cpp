#include "src/report/page_trials.hpp"

namespace vectune {
namespace {

constexpr std::size_t most_examples = 5;
constexpr std::size_t longest_detail = 500;

}  // namespace

TrialSummary::TrialSummary(const Results& results) {
  if (results.local() == nullptr) return;
  std::map<std::string, GpuModel> models;  // By run.
  const auto on_run = [&](const Run& run) { models[run.id] = run.device.model; };
  const auto on_race = [&](const Race& race) {
    const GpuModel& gpu = models.at(race.run_id);
    const Workload& workload = race.problem.workload;
    const auto [entry, is_new] = tallies_.try_emplace({gpu, workload});
    Tally& tally = entry->second;
    if (is_new) {
      if (const Op* op = results.find_op(workload.op))
        tally.source = op->source_fingerprint(workload.dtype);
      for (const Winner& winner :
           results.catalog().winners(gpu, workload, tally.source.value_or("")))
        tally.winners_sources[winner.problem()] = winner.verdict.race.source;
    }
    counts_[gpu] += race.trials.size();
    add(tally, gpu, race);
  };
  results.local()->visit(DumpScope::everything, on_run, on_race);
}

void TrialSummary::add(Tally& tally, const GpuModel& gpu, const Race& race) {
  const Workload& workload = race.problem.workload;
  const auto winner = tally.winners_sources.find(race.problem);
  if (winner != tally.winners_sources.end() && winner->second == race.source)
    tally.effects[race.problem].add(race.trials);

  const bool stale = tally.source && *tally.source != race.source;
  for (const Trial& trial : race.trials) {
    if (trial.status == TrialStatus::ok) continue;
    Failures& failures =
        tally.failures
            .try_emplace({trial.status, stale}, Failures{gpu, workload, trial.status, stale})
            .first->second;
    const bool is_new = failures.configs.insert(to_string(trial.config)).second;
    if (is_new && failures.examples.size() < most_examples)
      failures.examples.push_back(
          {trial.config, race.problem, trial.detail.substr(0, longest_detail)});
  }
}

const Effects* TrialSummary::effects(const Winner& winner) const {
  const auto& [run, race] = winner.verdict;
  const auto tally = tallies_.find({run.device.model, race.problem.workload});
  if (tally == tallies_.end()) return nullptr;
  const auto found = tally->second.effects.find(race.problem);
  const bool has_any = found != tally->second.effects.end() && found->second.configs() > 0;
  return has_any ? &found->second : nullptr;
}

std::vector<Failures> TrialSummary::failures() const {
  std::vector<Failures> all;
  for (const auto& [key, tally] : tallies_) {
    for (const auto& [cause, failures] : tally.failures) all.push_back(failures);
  }
  return all;
}

std::size_t TrialSummary::count(const GpuModel& gpu) const {
  const auto found = counts_.find(gpu);
  return found != counts_.end() ? found->second : 0;
}

}  // namespace vectune
