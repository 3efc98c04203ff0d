#include "src/session/all_rounders.hpp"

#include "src/session/effort.hpp"
#include "src/session/hints.hpp"
#include "tuner/measure/method.hpp"
#include "tuner/tune/exploration.hpp"
#include "tuner/tune/joint_course.hpp"

namespace vectune {
namespace {

constexpr double search_share_of_choice = 0.5;
// Of the search's best, and again of its best that seem to lose nowhere.
constexpr std::size_t usual_picks = 2;
constexpr std::size_t picks_with_a_budget = 4;
// Stream's space has dependent launch. Behind an ordinary kernel that gains or costs about half a
// microsecond, according to the kernel, which only a long call can afford.
constexpr std::uint64_t long_call_bytes = 32 << 20;

/// One size that needs a choice.
struct OpenChoice {
  Problem problem;
  std::optional<Winner> stored;
  std::vector<Config> guests;
  bool searches = false;  ///< Else the stored all-rounder only has to meet new guests.
};

/// What a search sends to the finals.
struct Picks {
  std::vector<Config> configs;
  bool cut_short = false;  ///< A budget ended it before the usual effort was made.
};

class AllRounderChooser {
 public:
  AllRounderChooser(TuningRun& tuning, const TuningOptions& options)
      : tuning_(tuning), options_(options), hints_(tuning.results(), tuning.device().model) {}

  std::optional<OpenChoice> open_choice(const Problem& problem) {
    OpenChoice open{problem,
                    winner_at(all_rounders(tuning_.device().model, problem), problem.extents())};
    open.searches = !options_.no_search && !is_finished(problem);
    const bool is_current = open.stored && open.stored->is_current();
    bool has_new_guest = false;
    for (const GpuModel& model : tuning_.results().catalog().gpus()) {
      if (model == tuning_.device().model) continue;
      const std::optional<Config> guest =
          tuning_.config_of(winner_at(all_rounders(model, problem), problem.extents()));
      if (!guest || !may_run(problem, *guest)) continue;
      add_once(open.guests, *guest);
      has_new_guest |= is_current &&
                       !contains(open.stored->verdict.race.standings, *guest, &Standing::config) &&
                       !tuning_.results().catalog().failure_of(*guest, *open.stored);
    }
    return open.searches || has_new_guest ? std::optional(open) : std::nullopt;
  }

  void choose(const OpenChoice& open, std::optional<Moment> deadline) {
    const Problem& problem = open.problem;
    const Op& op = tuning_.op(problem);
    const Moment start = Clock::now();
    const std::vector<Course> courses = tuning_.open_all_round(problem, deadline);
    const bool may_depend = op.fetches_early || op.bytes_moved(problem) >= long_call_bytes;
    const Space space =
        op.rules().space(tuning_.target(may_depend ? problem.in_state(Cache::stream) : problem),
                         tuning_.job().edits);
    Finalists finalists{.usual = op.default_config(), .bystanders = open.guests};
    std::vector<Config> offers = {finalists.usual};
    std::string finished = open.searches ? "" : open.stored->verdict.race.scope;
    if (open.searches) {
      std::vector<Config> dependents;
      if (const auto cold = tuning_.config_of(tuning_.winner(problem))) {
        offers.push_back(*cold);
        dependents = as_dependent(*cold, problem, space);
        append(offers, dependents);
      }
      const Picks picks =
          search(problem, courses, space, dependents,
                 deadline ? std::optional(part_way(start, *deadline, search_share_of_choice))
                          : std::nullopt);
      append(offers, picks.configs);
      if (!picks.cut_short) finished = scope(problem, options_.exhaustive);
    }
    append(offers, open.guests);
    for (const Config& config : offers) {
      if (space.point_of(config) && may_run(problem, config))
        add_once(finalists.challengers, config);
    }
    tuning_.enter(open.stored, space, finalists);
    if (finalists.incumbent && !may_run(problem, *finalists.incumbent)) finalists.incumbent.reset();
    // If a stored all-rounder now loses, something has to take its place.
    if (open.stored && open.stored->origin == Origin::local)
      add_once(finalists.challengers, finalists.usual);

    last_winner_ = hold_finals(courses, finalists, finished);
    if (last_winner_) return tuning_.warn_if_outside(space, *last_winner_);
    tuning_.observer().warn(
        "some sizes have no all-rounder: no config of the job's space keeps up with the default in "
        "every state. Their cold winners answer");
  }

 private:
  const std::vector<Winner>& all_rounders(const GpuModel& model, const Problem& problem) {
    const auto [read, is_new] = stored_.try_emplace({model, problem.workload});
    if (is_new)
      read->second = tuning_.results().all_rounders(&tuning_.op(problem), model, problem.workload);
    return read->second;
  }

  std::string scope(const Problem& problem, bool whole_space) const {
    return tuning_.op(problem).rules().identity(tuning_.job().edits) + "+states" +
           (whole_space ? "+all" : "");
  }

  /// A new cold winner opens the choice again.
  bool is_finished(const Problem& problem) const {
    const std::optional<Winner> cold = tuning_.winner(problem);
    return std::ranges::any_of(tuning_.earlier_races(problem), [&](const Race& race) {
      return (race.scope == scope(problem, true) ||
              race.scope == scope(problem, options_.exhaustive)) &&
             (!cold || cold->verdict.race.date <= race.date);
    });
  }

  bool may_run(const Problem& problem, const Config& config) const {
    return std::ranges::all_of(all_round_states, [&](Cache cache) {
      return tuning_.op(problem)
          .revived(config, tuning_.target(problem.in_state(cache)))
          .has_value();
    });
  }

  /// The config with each kind of dependent launch, which the cold search did not try. Where that
  /// fetches early it gains more than any other change, and a short search may miss it.
  std::vector<Config> as_dependent(const Config& config, const Problem& problem,
                                   const Space& space) const {
    const Op& op = tuning_.op(problem);
    if (!op.fetches_early) return {};
    return extensions_of(config, op.rules().space(tuning_.target(problem), tuning_.job().edits),
                         space);
  }

  Picks search(const Problem& problem, std::span<const Course> courses, const Space& space,
               const std::vector<Config>& first_tries, std::optional<Moment> deadline) {
    const Op& op = tuning_.op(problem);
    const bool is_neighbour = last_.informs(problem);
    last_.problem = problem;
    Background background{.anchor = op.default_config()};
    std::vector<Config> picks;
    if (is_neighbour) background.related = last_.trials;
    if (is_neighbour && last_winner_) picks = {*last_winner_};
    const std::optional<Limits> usual =
        all_round_limits(op, problem, tuning_.device(), is_neighbour && !options_.exhaustive);
    std::optional<Limits> limits = deadline ? limits_until(*deadline) : usual;
    const std::optional<Winner> cold = tuning_.winner(problem);
    if (!limits ||
        (cold && is_bound_by_arithmetic(op, problem, tuning_.device(), cold->best().time_us.value)))
      return {picks};
    limits->exhaustive = options_.exhaustive;
    background.hints = picks;
    append(background.hints, as_dependent(op.default_config(), problem, space));
    append(background.hints, first_tries);
    if (deadline) append(background.hints, rescalings_of(op.default_config(), space));
    append(background.hints, hints_.gather(op, problem, true));

    const JointCourse joint(courses, op.default_config(),
                            [&](const Config& config) { return may_run(problem, config); });
    const Exploration found =
        explore(joint.course(), space, *limits, background, options_.seed, [](double) {});
    last_.trials = found.trials;
    const std::size_t count = deadline ? picks_with_a_budget : usual_picks;
    const auto steady =
        filtered(found.ranking, [&](const Config& config) { return !joint.seems_to_lose(config); });
    for (const std::vector<Config>& best : {found.ranking, steady})
      append(picks, std::span(best).first(std::min(count, best.size())));
    const bool tried_few =
        options_.exhaustive || (usual && found.trials.size() < usual->candidates);
    return {picks, deadline && !found.covered && tried_few};
  }

  TuningRun& tuning_;
  const TuningOptions& options_;
  Hints hints_;
  std::map<std::pair<GpuModel, Workload>, std::vector<Winner>> stored_;  // From before any choice.
  LastSearch last_;
  std::optional<Config> last_winner_;
};

}  // namespace

void choose_all_rounders(TuningRun& tuning, const std::vector<Problem>& problems,
                         const TuningOptions& options, std::optional<Clock::time_point> end,
                         const std::function<void(double share_done)>& progress) {
  AllRounderChooser chooser(tuning, options);
  std::vector<OpenChoice> choices;
  for (const Problem& problem : problems) {
    if (std::optional<OpenChoice> open = chooser.open_choice(problem))
      choices.push_back(std::move(*open));
  }
  // The last state takes longest, and so says best how the time is to be shared.
  const auto weighed = mapped(choices, [](const OpenChoice& open) {
    return open.problem.in_state(all_round_states.back());
  });
  Timetable timetable(tuning.job(), weighed, tuning.device(), end);
  for (const OpenChoice& open : choices) {
    if (timetable.is_over())
      return tuning.observer().warn(
          "the budget ended before every size had its all-rounder. Run again without --force to go "
          "on");
    const std::optional<Moment> deadline = timetable.next();
    progress(timetable.share_done(0));
    try {
      chooser.choose(open, deadline);
    } catch (const NoRoom& error) {
      tuning.observer().warn(tuning.job().describe(open.problem) +
                             " has no all-rounder: with two copies of its arrays, " + error.what());
    }
  }
}

}  // namespace vectune
