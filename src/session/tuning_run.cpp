#include "src/session/tuning_run.hpp"

#include "db/json.hpp"
#include "src/results/mostly_wrong.hpp"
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
      run_{random_id(), utc_now(), track_.device(), {}, timing_method, VECTUNE_VERSION} {
  if (job.problems().empty()) return;
  const Problem first = job.problems().front();
  const Op& op = job.op(first.workload);
  const CompileUnit unit = op.plan(first, op.default_config(), device().model.sm_count).unit;
  if (op.name == "expr" && op.job.empty())
    run_.spelling = to_valid_utf8(std::string(trim(op.flags)));
  run_.compiler = track_.compiler().name(unit);
  if (const std::string misfit = unit.nvcc ? track_.compiler().nvcc_misfit() : ""; !misfit.empty())
    observer_.warn(nvrtc_warning(misfit, "the source"));
}

std::optional<Accuracy> TuningRun::precise_accuracy(const Op& op, Problem problem) {
  if (!op.precise) return std::nullopt;
  problem.workload.op = op.precise->key;
  const Entrant usual{op.precise->default_config(), 1};
  track_.set_problem(*op.precise, problem);
  const std::vector<Trial> trials = track_.race({usual});
  if (trials.empty() || trials.front().status != TrialStatus::ok) return std::nullopt;
  return track_.verification(usual).accuracy;
}

std::function<void(Race&)> TuningRun::put_on_track(const Problem& problem,
                                                   std::optional<Clock::time_point> deadline,
                                                   std::span<const Cache> states) {
  track_.set_deadline(deadline);
  const std::optional<Accuracy> precise = precise_accuracy(op(problem), problem);
  track_.set_problem(op(problem), problem, false, states);
  const bool has_accuracy = tells_accuracy(op(problem), problem.workload.dtype);
  return [=, this](Race& race) {
    if (race.kind != RaceKind::verdict && race.kind != RaceKind::all_round) return;
    if (!op(problem).is_general) {
      const auto doubt = mostly_wrong_warning(op(problem), target(problem), earlier_races(problem));
      if (doubt) race.warnings.push_back(*doubt);
    }
    if (!has_accuracy) return;
    race.accuracy = track_.verification({race.standings.front().config}).accuracy;
    race.precise_accuracy = precise;
  };
}

Course TuningRun::open(const Problem& problem, std::optional<Clock::time_point> deadline) {
  const auto record = [=, this, complete = put_on_track(problem, deadline, {})](Race race) {
    complete(race);
    commit(problem, std::move(race));
  };
  return {track_, record, deadline, problem.workload.cache};
}

std::vector<Course> TuningRun::open_all_round(const Problem& problem,
                                              std::optional<Clock::time_point> deadline) {
  const auto complete = put_on_track(problem, deadline, all_round_states);
  // The states' races are committed together, so that no all-rounder is stored in part.
  const auto waiting = std::make_shared<std::vector<Race>>();
  return mapped(all_round_states, [&](Cache cache) {
    const auto record = [=, this](Race race) {
      complete(race);
      race.problem = problem.in_state(cache);
      waiting->push_back(std::move(race));
      if (cache != all_round_states.back()) return;
      results_.local()->atomically([&] {
        for (const Race& each : *waiting) commit(each.problem, each);
      });
      waiting->clear();
    };
    return Course{track_, record, deadline, cache};
  });
}

void TuningRun::restart(const std::vector<Problem>& problems) {
  results_.local()->atomically([&] {
    for (const Problem& problem : problems) commit(problem, {.kind = RaceKind::restart});
  });
}

void TuningRun::commit(const Problem& problem, Race race) {
  race.run_id = run_.id;
  race.sequence = races_++;
  // The latest race counts, so a clock that was ahead must not have the last word.
  const std::string now = utc_now();
  race.date = std::max(now, results_.local()->next_date(run_.device.model, problem));
  if (race.date.substr(0, race.date.find('T')) > now)
    observer_.warn("stored results are dated in the future, so new ones are dated after them: " +
                   race.date);
  race.problem = problem;
  race.source = op(problem).source_fingerprint(problem.workload.dtype);
  results_.local()->atomically([&] {
    results_.local()->add(run_);  // Each time, since `db delete` may have removed it.
    results_.local()->add(race);
  });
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
  return winner_at(winners(problem.workload), problem.extents());
}

std::optional<Winner> TuningRun::all_rounder(const Problem& problem) const {
  return winner_at(results_.all_rounders(&op(problem), run_.device.model, problem.workload),
                   problem.extents());
}

std::optional<Config> TuningRun::config_of(const std::optional<Winner>& winner) const {
  if (!winner) return std::nullopt;
  return op(winner->problem()).revived(winner->best().config, target(winner->problem()));
}

void TuningRun::enter(const std::optional<Winner>& stored, const Space& space,
                      Finalists& finalists) const {
  const std::optional<Config> config = config_of(stored);
  if (config && !stored->stale) finalists.incumbent = config;
  if (config && stored->stale && space.point_of(*config)) add_once(finalists.challengers, *config);
}

void TuningRun::warn_if_outside(const Space& space, const Config& winner) {
  if (space.point_of(winner)) return;
  observer_.warn(
      "a stored winner that lies outside this job's space was not beaten, and stays. For the best "
      "within the space, tune with --no-shipped into another --db");
}

}  // namespace vectune
