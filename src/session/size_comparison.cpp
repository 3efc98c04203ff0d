#include "src/session/size_comparison.hpp"

#include <utility>

#include "src/session/effort.hpp"
#include "tuner/tune/cross.hpp"
#include "tuner/tune/finals.hpp"

namespace vectune {
namespace {

constexpr std::size_t visitors_per_size = 2;
constexpr std::size_t most_challengers = 3;
constexpr std::size_t kept_finalists = 5;

struct Fixture {
  Problem problem;
  Config winner;
  std::vector<Config> runners_up;
  std::vector<Config> visitors;
};

std::vector<Config> leading_configs(const TuningRun& tuning, std::span<const Winner> winners,
                                    const Problem& problem, std::size_t per_size) {
  std::vector<Config> configs;
  for (const Winner& winner : winners) {
    const std::vector<Standing>& standings = winner.verdict.race.standings;
    for (std::size_t place = 0; place < std::min(per_size, standings.size()); ++place) {
      const auto config =
          tuning.op(problem).revived(standings[place].config, tuning.target(problem));
      if (config) add_once(configs, *config);
    }
  }
  return configs;
}

/// Whether each of `configs` was tried in the latest comparison, be it without success.
bool is_compared(const TuningRun& tuning, const Winner& winner, std::vector<Config> configs) {
  if (!winner.cross) return false;
  for (const Standing& standing : winner.cross->standings) std::erase(configs, standing.config);
  if (configs.empty()) return true;
  for (const Race& race : tuning.earlier_races(winner.cross->problem)) {
    for (const Trial& trial : race.trials) {
      if (trial.status != TrialStatus::ok) std::erase(configs, trial.config);
    }
  }
  return configs.empty();
}

/// For each of the problems, the other GPU models' winners that this one can run.
std::map<Problem, std::vector<Config>> guests_of(const TuningRun& tuning,
                                                 const std::vector<Problem>& problems) {
  std::map<Problem, std::vector<Config>> configs;
  std::set<Workload> workloads;
  for (const Problem& problem : problems) {
    configs[problem];
    workloads.insert(problem.workload);
  }
  for (const GpuModel& model : tuning.results().catalog().gpus()) {
    if (model == tuning.device().model) continue;
    for (const Workload& workload : workloads) {
      const Op& op = tuning.job().op(workload);
      for (const Winner& winner : tuning.results().winners(&op, model, workload)) {
        if (!configs.contains(winner.problem())) continue;
        if (const auto config = op.revived(winner.best().config, tuning.target(winner.problem())))
          add_once(configs[winner.problem()], *config);
      }
    }
  }
  return configs;
}

std::vector<Fixture> open_fixtures(const TuningRun& tuning, const std::vector<Problem>& problems) {
  std::vector<Fixture> fixtures;
  std::optional<Workload> workload;
  std::vector<Winner> winners;
  const auto all_guests = guests_of(tuning, problems);
  for (const Problem& problem : problems) {
    if (std::exchange(workload, problem.workload) != problem.workload)
      winners = filtered(tuning.winners(problem.workload), &Winner::is_comparable);
    const std::vector<Config>& guests = all_guests.at(problem);
    const std::vector<Winner> peers = filtered(winners, [&](const Winner& winner) {
      return tuning.op(problem).shares_kernels(winner.shape(), problem.extents());
    });
    if (peers.empty() || (peers.size() == 1 && guests.empty())) continue;
    const Winner& here = peers[nearest_winner(peers, problem.extents())];
    std::vector<Config> needed = leading_configs(tuning, peers, problem, 1);
    std::vector<Config> visitors = leading_configs(tuning, peers, problem, visitors_per_size);
    for (const Config& config : guests) {
      add_once(needed, config);
      add_once(visitors, config);
    }
    if (is_compared(tuning, here, needed)) continue;
    add_once(visitors, tuning.op(problem).default_config());
    fixtures.push_back({problem, here.best().config,
                        leading_configs(tuning, {&here, 1}, problem, kept_finalists),
                        std::move(visitors)});
  }
  return fixtures;
}

void play(const Course& course, const Fixture& fixture, const Space& space,
          const Config& baseline) {
  const std::optional<Race> cross = race_visitors(course, fixture.winner, fixture.visitors);
  if (!cross) return;
  Finalists finalists{.incumbent = fixture.winner, .usual = baseline};
  for (const Standing& standing : cross->standings) {
    if (standing.ratio.high < 1 && finalists.challengers.size() < most_challengers &&
        space.point_of(standing.config)) {
      finalists.challengers.push_back(standing.config);
    }
  }
  if (finalists.challengers.empty() || (course.deadline && Clock::now() > *course.deadline)) return;
  // The new verdict replaces the old, so the old runners-up are in it too. They cannot win: the
  // other sizes have not timed them.
  finalists.bystanders = fixture.runners_up;
  const std::optional<Config> winner = hold_finals({&course, 1}, finalists, "");
  if (winner && winner != fixture.winner) race_visitors(course, *winner, fixture.visitors);
}

}  // namespace

bool has_guest(const TuningRun& tuning, const std::vector<Problem>& problems) {
  return std::ranges::any_of(guests_of(tuning, problems),
                             [](const auto& entry) { return !entry.second.empty(); });
}

void compare_sizes(TuningRun& tuning, const std::vector<Problem>& problems,
                   std::optional<Clock::time_point> end,
                   const std::function<void(double share_done)>& progress) {
  const std::vector<Fixture> fixtures = open_fixtures(tuning, problems);
  Timetable timetable(tuning.job(), mapped(fixtures, &Fixture::problem), tuning.device(), end);

  for (const Fixture& fixture : fixtures) {
    if (timetable.is_over()) return;
    const auto deadline = timetable.next();
    const SpaceRules& rules = tuning.op(fixture.problem).rules();
    progress(timetable.share_done(0));
    try {
      play(tuning.open(fixture.problem, deadline), fixture,
           rules.space(tuning.target(fixture.problem), tuning.job().edits), rules.default_config());
    } catch (const NoRoom& error) {
      tuning.observer().warn(tuning.job().describe(fixture.problem) + ": " + error.what());
    }
  }
}

}  // namespace vectune
