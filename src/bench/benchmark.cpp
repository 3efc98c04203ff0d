#include "src/bench/benchmark.hpp"

#include "src/bench/baselines.hpp"
#include "tuner/stats/estimate.hpp"
#include "tuner/tune/heat.hpp"

namespace vectune {
namespace {

using Role = Runner::Role;

constexpr double race_us = 1e6;
constexpr int fewest_samples = 30;
constexpr int most_samples = 300;
constexpr int samples_to_choose = 7;
constexpr double most_handicap = 5;

bool is_ok(const Trial& trial) { return trial.status == TrialStatus::ok; }

Entrant baseline(const std::string& name, const Plan& plan) {
  return {{{{"baseline", name}}}, samples_to_choose, plan};
}

/// Infinite for a trial that failed.
double time_of(const Track& track, const Trial& trial) {
  return is_ok(trial) ? middle_mean(trial.samples_us, track.timer_step_us())
                      : std::numeric_limits<double>::infinity();
}

/// How many samples of this trial's config are worth one from an exact timer.
double handicap_of(const Track& track, const Trial& trial) {
  return std::min(samples_for_one(time_of(track, trial), track.timer_step_us()), most_handicap);
}

/// From a race of their own, so that the samples that count did not choose. The first if all fail.
Entrant fastest(Track& track, std::vector<Entrant> entrants) {
  const auto time = [&](const Trial& trial) { return time_of(track, trial); };
  std::vector<Trial> trials = track.race(entrants);
  const auto repeats = static_cast<int>(handicap_of(track, std::ranges::min(trials, {}, time)));
  if (repeats > 1 && entrants.size() > 1) {
    for (Entrant& entrant : entrants) entrant.samples *= repeats;
    trials = track.race(entrants);
  }
  return entrants[std::ranges::min_element(trials, {}, time) - trials.begin()];
}

/// Its fastest launch that is correct. If there is none, one that shows a fault of the arithmetic
/// and not of the launch, or else its plainest.
Entrant user_entrant(Track& track, const UserKernel& kernel, const Problem& problem) {
  Entrant plainest;
  std::optional<Entrant> miscomputes;
  for (const std::vector<Config>& group : kernel.launches) {
    std::vector<Entrant> correct;
    for (const Config& config : group) {
      plainest = {config, samples_to_choose,
                  kernel.op->plan(problem, config, track.device().model.sm_count)};
      const Trial trial = track.race({plainest}).front();
      if (!miscomputes && track.verification(plainest).is_wrong_from_the_start)
        miscomputes = plainest;
      if (is_ok(trial)) correct.push_back(plainest);
      if (!is_ok(trial) && !correct.empty()) break;
    }
    if (!correct.empty()) return fastest(track, correct);
  }
  return miscomputes.value_or(plainest);
}

/// Who races, and where each one's samples go.
class Field {
 public:
  Field(Track& track, Benchmark& benchmark) : track_(track), benchmark_(benchmark) {}

  /// The runners come before the baselines.
  void add_runner(Role role, const Entrant& entrant) {
    std::vector<Runner>& runners = benchmark_.runners;
    const auto same = std::ranges::find(runners, entrant.config, &Runner::config);
    if (same != runners.end()) {
      if (same->roles.back() != role) same->roles.push_back(role);
      return;
    }
    runners.push_back({{role}, role == Role::copy ? Config() : entrant.config});
    entrants_.push_back(entrant);
  }

  void add_baseline(const std::string& name, const std::vector<Plan>& shapes,
                    std::vector<double>& samples_us) {
    if (shapes.empty()) return;
    int shape = 0;
    const auto entrants = mapped(
        shapes, [&](const Plan& plan) { return baseline(name + std::to_string(shape++), plan); });
    entrants_.push_back(fastest(track_, entrants));
    baselines_.push_back(&samples_us);
  }

  void race() {
    const int parts = benchmark_.allocations = track_.allocations();
    const double round_us = static_cast<double>(entrants_.size()) * track_.expected_sample_us();
    const Course course{track_};
    const double handicap =
        std::min(timer_handicap(course, {entrants_.front().config}), most_handicap);
    const auto samples = static_cast<int>(
        handicap * std::clamp(static_cast<int>(race_us / round_us), fewest_samples, most_samples));
    for (Entrant& entrant : entrants_) entrant.samples = (samples - 1) / parts + 1;
    benchmark_.health = {track_.health()};
    for (int part = 0; part < parts; ++part) {
      track_.next_allocation();
      record(track_.race(entrants_));
      benchmark_.health.push_back(track_.health());
    }
  }

 private:
  void record(std::vector<Trial> trials) {
    const std::size_t runners = benchmark_.runners.size();
    for (std::size_t i = 0; i < trials.size(); ++i) {
      std::vector<double>& earlier =
          i < runners ? benchmark_.runners[i].trial.samples_us : *baselines_[i - runners];
      std::vector<double>& samples = trials[i].samples_us;
      if (is_ok(trials[i])) samples.insert(samples.begin(), earlier.begin(), earlier.end());
      earlier = samples;
      if (i < runners) benchmark_.runners[i].trial = trials[i];
    }
  }

  Track& track_;
  Benchmark& benchmark_;
  std::vector<Entrant> entrants_;
  std::vector<std::vector<double>*> baselines_;
};

void add_findings(Benchmark& benchmark, const Extras& extras) {
  for (Runner& runner : benchmark.runners) {
    const Role role = runner.roles.front();
    if (role == Role::copy || !is_ok(runner.trial)) continue;
    const Op& op = role == Role::user ? *extras.kernel->op : *benchmark.op;
    const CompileUnit unit =
        op.plan(benchmark.problem, runner.config, benchmark.device.model.sm_count).unit;
    if (unit.is_users) runner.findings = findings_in(unit, benchmark.device.model.arch);
  }
}

}  // namespace

Benchmark run_benchmark(TuningRun& tuning, const Problem& problem, const Extras& extras) {
  const Op& op = tuning.op(problem);
  Track& track = tuning.track();
  track.set_deadline(std::nullopt);
  track.set_problem(op, problem, extras.kernel.has_value());
  Benchmark benchmark{op.shared_from_this(), problem, tuning.device()};
  benchmark.timer_step_us = track.timer_step_us();
  Field field(track, benchmark);
  const std::optional<Config> winner = tuning.config_of(tuning.winner(problem));
  if (!winner)
    throw Error(ErrorKind::no_result, "there is no winner for " + describe(op.title, problem));
  field.add_runner(Role::winner, {*winner});
  field.add_runner(Role::default_config, {op.default_config()});
  if (const auto config = tuning.config_of(tuning.all_rounder(problem));
      config && op.revived(*config, tuning.target(problem)))
    field.add_runner(Role::all_rounder, {*config});
  for (const Config& config : extras.configs) field.add_runner(Role::given, {config});
  if (extras.kernel) field.add_runner(Role::user, user_entrant(track, *extras.kernel, problem));
  field.add_runner(Role::copy, baseline("copy", {.copy_bytes = op.bytes_moved(problem) / 2}));

  field.add_baseline("empty", {empty_plan(op.templates)}, benchmark.empty_us);
  field.add_baseline("read", pass_plans(op, problem, false), benchmark.read_pass_us);
  field.add_baseline("write", pass_plans(op, problem, true), benchmark.write_pass_us);
  field.race();
  add_findings(benchmark, extras);
  return benchmark;
}

}  // namespace vectune
