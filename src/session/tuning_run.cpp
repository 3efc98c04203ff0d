#include "src/session/tuning_run.hpp"

#include "tuner/check/probe.hpp"
#include "tuner/measure/method.hpp"

namespace vectune {

TuningRun::TuningRun(const Job& job, const TrackOptions& options,
                     const std::function<Results()>& open_results, Observer observer)
    : job_(job),
      track_(job.ops.front()->templates, options),
      results_([&] {
        require_configs(job, track_.device().model.arch);
        return open_results();
      }()),
      observer_(std::move(observer)),
      run_{random_id(),   utc_now(),      track_.device(), track_.compiler_name(),
           timing_method, VECTUNE_VERSION} {}

std::optional<Accuracy> TuningRun::precise_accuracy(const Op& op, Problem problem) {
  if (!op.precise) return std::nullopt;
  problem.workload.op = op.precise->key;
  const Entrant usual{op.precise->default_config(), 1};
  track_.set_problem(*op.precise, problem);
  const std::vector<Trial> trials = track_.race({usual});
  if (trials.empty() || trials.front().status != TrialStatus::ok) return std::nullopt;
  return track_.verification(usual).accuracy;
}

Course TuningRun::open(const Problem& problem, std::optional<Clock::time_point> deadline) {
  track_.set_deadline(deadline);
  const std::optional<Accuracy> precise = precise_accuracy(op(problem), problem);
  track_.set_problem(op(problem), problem);
  const bool has_accuracy = tells_accuracy(op(problem), problem.workload.dtype);
  const auto record = [=, this](Race race) {
    if (race.kind == RaceKind::verdict && has_accuracy) {
      race.accuracy = track_.verification({race.standings.front().config}).accuracy;
      race.precise_accuracy = precise;
    }
    commit(problem, std::move(race));
  };
  return {track_, record, deadline, problem.workload.cache};
}

void TuningRun::restart(const std::vector<Problem>& problems) {
  results_.local()->atomically([&] {
    for (const Problem& problem : problems) commit(problem, {.kind = RaceKind::restart});
  });
}

void TuningRun::commit(const Problem& problem, Race race) {
  if (races_ == 0) results_.local()->add(run_);
  race.run_id = run_.id;
  race.sequence = races_++;
  race.date = utc_now();
  race.problem = problem;
  race.source = op(problem).source_fingerprint(problem.workload.dtype);
  results_.local()->add(race);
  for (const std::string& warning : race.warnings) observer_.warn(warning);
}

std::vector<Race> TuningRun::earlier_races(const Problem& problem) const {
  return results_.local()->reusable(run_, problem,
                                    op(problem).source_fingerprint(problem.workload.dtype));
}

std::vector<Winner> TuningRun::winners(const Workload& workload) const {
  return results_.winners(&job_.op(workload), run_.device.model, workload);
}

std::optional<Winner> TuningRun::winner(const Problem& problem) const {
  for (Winner& each : winners(problem.workload)) {
    if (each.problem() == problem) return std::move(each);
  }
  return std::nullopt;
}

std::optional<Config> TuningRun::winning_config(const Problem& problem) const {
  const std::optional<Winner> found = winner(problem);
  if (!found) return std::nullopt;
  return op(problem).revived(found->best().config, target(problem));
}

}  // namespace vectune
