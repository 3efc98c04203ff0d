#include "src/job/tuning_run.hpp"

#include <utility>

#include "tuner/measure/method.hpp"

namespace vectune {

TuningRun::TuningRun(const Kernels& kernels, Track& track, Store& store, const Catalog& catalog,
                     Observer observer)
    : kernels_(kernels),
      track_(track),
      store_(store),
      catalog_(catalog),
      observer_(std::move(observer)),
      run_{random_id(),           utc_now(),     track.device(),
           track.compiler_name(), timing_method, VECTUNE_VERSION} {}

std::optional<Accuracy> TuningRun::accuracy_without_fast_math(Problem problem) {
  const Op& op = op_of(problem.workload);
  if (!op.fast_math) return std::nullopt;
  problem.workload.op = key_without_fast_math(op);
  const Config& config = rules(problem).default_config();
  track_.set_problem(problem);
  const std::vector<Trial> trials = track_.race({{config, 1}});
  if (trials.empty() || trials.front().status != TrialStatus::ok) return std::nullopt;
  return track_.accuracy(config);
}

Course TuningRun::open(const Problem& problem, std::optional<Clock::time_point> deadline) {
  track_.set_deadline(deadline);
  const std::optional<Accuracy> precise = accuracy_without_fast_math(problem);
  track_.set_problem(problem);
  // A sum is checked on data that has no rounding errors.
  const Op& op = op_of(problem.workload);
  const bool has_accuracy =
      op.kind != Op::Kind::sum && !op.own && problem.workload.dtype != Dtype::i32;
  const auto record = [=, this](Race race) {
    if (race.kind == RaceKind::verdict && has_accuracy) {
      race.accuracy = track_.accuracy(race.standings.front().config);
      race.precise_accuracy = precise;
    }
    commit(problem, std::move(race));
  };
  return {track_, problem, record, deadline};
}

void TuningRun::restart(const std::vector<Problem>& problems) {
  store_.atomically([&] {
    for (const Problem& problem : problems) commit(problem, {.kind = RaceKind::restart});
  });
}

void TuningRun::commit(const Problem& problem, Race race) {
  if (races_ == 0) store_.add(run_);
  race.run_id = run_.id;
  race.sequence = races_++;
  race.date = utc_now();
  race.problem = problem;
  race.source = source_fingerprint(kernels_.templates, problem.workload);
  store_.add(race);
  for (const std::string& warning : race.warnings) observer_.warn(warning);
}

std::vector<Race> TuningRun::earlier_races(const Problem& problem) const {
  return store_.reusable(run_, problem, source_fingerprint(kernels_.templates, problem.workload));
}

std::vector<Winner> TuningRun::winners(const Workload& workload) const {
  return kernels_.winners(catalog_, run_.device.model, workload);
}

std::optional<Winner> TuningRun::winner(const Problem& problem) const {
  for (Winner& each : winners(problem.workload)) {
    if (each.verdict.race.problem == problem) return std::move(each);
  }
  return std::nullopt;
}

std::optional<Config> TuningRun::winning_config(const Problem& problem) const {
  const std::optional<Winner> found = winner(problem);
  if (!found) return std::nullopt;
  return kernels_.revived(found->verdict.race.standings.front().config, target(problem));
}

}  // namespace vectune
