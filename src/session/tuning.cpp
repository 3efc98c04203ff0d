#include "src/session/tuning.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "src/session/all_rounders.hpp"
#include "src/session/effort.hpp"
#include "src/session/hints.hpp"
#include "src/session/size_comparison.hpp"
#include "src/session/soundness.hpp"
#include "tuner/tune/exploration.hpp"
#include "tuner/tune/finals.hpp"

namespace vectune {
namespace {

constexpr std::size_t challenger_count = 6;
constexpr double search_share_of_problem = 0.7;

// How a budget is divided: searches and finals, the comparison of sizes, and shutting down. The
// all-rounders take a part of it before that.
constexpr double share_until_comparison = 0.82;
constexpr double share_until_end = 0.94;
constexpr double share_for_all_rounders = 0.4;

double share_before_all_rounders(const TuningOptions& options) {
  return options.all_rounders ? 1 - share_for_all_rounders : 1;
}

void count_failures(Attempt& attempt, const std::vector<Trial>& trials) {
  for (const Trial& trial : trials) {
    if (trial.status == TrialStatus::ok) continue;
    ++attempt.failures[trial.status];
    if (attempt.detail.empty()) attempt.detail = trial.detail;
  }
}

/// The configs that only one run has tried, and that failed for a cause that may pass.
std::vector<Config> owed_another_try(const std::vector<Race>& earlier) {
  std::vector<Config> failed;
  for (const Race& race : earlier) {
    for (const Trial& trial : race.trials) {
      if (race.kind == RaceKind::search && is_transient(trial.status))
        add_once(failed, trial.config);
    }
  }
  return filtered(failed, [&](const Config& config) {
    std::set<std::string> runs;
    for (const Race& race : earlier) {
      if (contains(race.trials, config, &Trial::config)) runs.insert(race.run_id);
    }
    return runs.size() == 1;
  });
}

class ProblemTuner {
 public:
  ProblemTuner(TuningRun& tuning, const TuningOptions& options)
      : tuning_(tuning), options_(options), hints_(tuning.results(), tuning.device().model) {}

  bool is_finished(const Problem& problem, const std::vector<Race>& earlier) const {
    const std::string whole = scope(problem, true);
    const std::string asked = scope(problem, options_.exhaustive);
    const auto verdicts =
        filtered(earlier, [](const Race& race) { return race.kind == RaceKind::verdict; });
    // A later job's narrower space may have left that search's winner out.
    const auto still_stands = [&](const Race& race) {
      return (race.scope == whole || race.scope == asked) &&
             contains(verdicts.back().standings, race.standings.front().config, &Standing::config);
    };
    return std::ranges::any_of(verdicts, still_stands) && owed_another_try(earlier).empty();
  }

  void tune(Attempt& attempt, std::optional<Moment> deadline,
            const std::function<void(double)>& progress) {
    const Problem& problem = attempt.problem;
    const Op& op = tuning_.op(problem);
    const Moment start = Clock::now();
    const Course course = tuning_.open(problem, deadline);
    const Background background = background_of(problem);
    const Space space = op.rules().space(tuning_.target(problem), tuning_.job().edits);
    if (!op.is_general) course.track.learn_pace();
    Limits limits = deadline
                        ? limits_until(part_way(start, *deadline, search_share_of_problem))
                        : usual_limits(op, problem, tuning_.device(), !background.related.empty());
    if (!op.is_general && !deadline)
      limits = fitted_limits(limits, space, course.track.expected_sample_us());
    limits.exhaustive = options_.exhaustive;

    const Exploration found = explore(course, space, limits, background, options_.seed, progress);
    attempt.searching = Clock::now() - start;
    attempt.candidates = found.candidates;
    attempt.launches = found.launches;
    attempt.covered = found.covered;
    attempt.cut_short =
        deadline && !found.covered &&
        found.trials.size() < usual_limits(op, problem, tuning_.device(), true).candidates;
    count_failures(attempt, found.trials);
    last_ = {problem, found.trials};

    Finalists finalists{.challengers = found.ranking, .usual = background.anchor};
    finalists.challengers.resize(std::min(challenger_count, found.ranking.size()));
    if (space.point_of(background.anchor)) add_once(finalists.challengers, background.anchor);
    tuning_.enter(tuning_.winner(problem), space, finalists);
    std::optional<Config> winner;
    if (!found.ranking.empty())
      winner = hold_finals({&course, 1}, finalists,
                           attempt.cut_short ? "" : scope(problem, found.covered));
    if (winner) tuning_.warn_if_outside(space, *winner);
    attempt.end = winner ? Attempt::End::tuned : Attempt::End::all_failed;
    attempt.total = Clock::now() - start;
  }

 private:
  std::string scope(const Problem& problem, bool whole_space) const {
    return tuning_.op(problem).rules().identity(tuning_.job().edits) + (whole_space ? "+all" : "");
  }

  Background background_of(const Problem& problem) {
    const std::vector<Race> earlier = tuning_.earlier_races(problem);
    std::vector<Config> hints = owed_another_try(earlier);
    append(hints, hints_.gather(tuning_.op(problem), problem));
    return {.anchor = tuning_.op(problem).default_config(),
            .earlier = earlier,
            .hints = hints,
            .related = last_.informs(problem) ? last_.trials : std::vector<Trial>()};
  }

  TuningRun& tuning_;
  const TuningOptions& options_;
  Hints hints_;
  LastSearch last_;
};

std::optional<Moment> budget_until(const Job& job, const TuningOptions& options, double share) {
  if (!job.budget) return std::nullopt;
  return options.start + std::chrono::duration_cast<Clock::duration>(*job.budget * share);
}

void explain_overrun(TuningRun& tuning, const TuningOptions& options) {
  const std::optional<Seconds> budget = tuning.job().budget;
  const Seconds taken = Clock::now() - options.start;
  const Seconds slowest = tuning.track().compiler().slowest();
  if (!budget || taken < 1.2 * *budget + Seconds(0.5) || slowest < *budget / 10) return;
  tuning.observer().warn(
      fmt::format("this took {:.1f} s of a budget of {:.1f} s, and its slowest compile {:.1f} s. "
                  "One that has begun is finished, and "
                  "the finalists are always built. What was compiled is kept for the next run",
                  taken.count(), budget->count(), slowest.count()));
}

std::vector<Attempt> stored_attempts(const TuningRun& tuning,
                                     const std::vector<Problem>& problems) {
  std::set<Problem> tuned;
  for (const Workload& workload : tuning.job().workloads()) {
    for (const Winner& winner : filtered(tuning.winners(workload), &Winner::is_current))
      tuned.insert(winner.problem());
  }
  return mapped(problems, [&](const Problem& problem) {
    return Attempt{problem, tuned.contains(problem) ? Attempt::End::already_tuned
                                                    : Attempt::End::not_searched};
  });
}

}  // namespace

std::vector<Attempt> search_problems(TuningRun& tuning, const std::vector<Problem>& problems,
                                     const TuningOptions& options) {
  if (options.no_search) return stored_attempts(tuning, problems);
  const Job& job = tuning.job();
  ProblemTuner tuner(tuning, options);
  std::vector<Attempt> attempts;
  std::vector<Problem> open;
  std::vector<Problem> improvable;
  if (options.force) tuning.restart(problems);
  for (const Problem& problem : problems) {
    const std::vector<Race> earlier = tuning.earlier_races(problem);
    const bool finished = tuner.is_finished(problem, earlier);
    attempts.push_back(
        {problem, finished ? Attempt::End::already_tuned : Attempt::End::out_of_time});
    const bool has_verdict = contains(earlier, RaceKind::verdict, &Race::kind);
    if (!finished) (has_verdict ? improvable : open).push_back(problem);
  }
  // Run after run on a short budget, every problem gets a winner before any gets a better one.
  append(open, improvable);

  const bool compares = options.among_gpus || job.shapes.size() > 1 || has_guest(tuning, open);
  const double tuning_share =
      share_before_all_rounders(options) * (compares ? share_until_comparison : share_until_end);
  Timetable timetable(job, open, tuning.device(), budget_until(job, options, tuning_share));
  for (const Problem& problem : open) {
    if (timetable.is_over()) break;
    Attempt& attempt = *std::ranges::find(attempts, problem, &Attempt::problem);
    try {
      tuner.tune(attempt, timetable.next(), [&](double share) {
        const double done = timetable.share_done(share * search_share_of_problem);
        tuning.observer().progress(job.describe(problem), done * tuning_share);
      });
    } catch (const NoRoom& error) {
      attempt.end = Attempt::End::no_room;
      attempt.detail = error.what();
    }
  }
  return attempts;
}

void conclude(TuningRun& tuning, const TuningOptions& options,
              const std::vector<Attempt>& attempts) {
  const auto decided = mapped(filtered(attempts, &Attempt::has_winner), &Attempt::problem);
  const double compared = share_before_all_rounders(options);
  const double before = options.no_search ? 0 : compared * share_until_comparison;
  compare_sizes(tuning, decided, budget_until(tuning.job(), options, compared * share_until_end),
                [&](double share) {
                  tuning.observer().progress("comparing sizes", std::lerp(before, compared, share));
                });
  if (options.all_rounders) {
    choose_all_rounders(tuning, decided, options,
                        budget_until(tuning.job(), options, share_until_end), [&](double share) {
                          tuning.observer().progress("choosing all-rounders",
                                                     std::lerp(compared, 1.0, share));
                        });
  }
  check_winners_everywhere(tuning);
  explain_overrun(tuning, options);
}

}  // namespace vectune
