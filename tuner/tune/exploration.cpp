#include "tuner/tune/exploration.hpp"

#include <cmath>
#include <set>

#include "tuner/tune/drift.hpp"
#include "tuner/tune/heat.hpp"

namespace vectune {
namespace {

constexpr int anchor_samples = 12;
// The search has only to bring the best config into the finals, which make up the whole handicap.
constexpr double most_repeats = 8;

/// How many samples are taken for each that the search asks for.
int repeats_on(const Course& course, const Config& anchor) {
  return static_cast<int>(std::min(std::round(timer_handicap(course, {anchor})), most_repeats));
}

double count_points(const Space& space) {
  double count = 0;
  space.for_each([&](const Point&) { return ++count > 0; });
  return count;
}

class GpuEvaluator : public Evaluator {
 public:
  GpuEvaluator(const Course& course, const Space& space, const Config& anchor,
               std::function<void(std::size_t tried)> before_round)
      : course_(course),
        space_(space),
        anchor_(anchor),
        before_round_(std::move(before_round)),
        repeats_(repeats_on(course, anchor)),
        drift_(course.track.timer_step_us()) {}

  std::vector<Observation> measure(const std::vector<Request>& requests) override {
    before_round_(totals_.size());
    auto entrants = mapped(requests, [&](const Request& each) {
      return Entrant{space_.config_at(each.point), each.samples * repeats_, {}, true};
    });
    auto anchor = std::ranges::find(entrants, anchor_, &Entrant::config);
    if (anchor == entrants.end()) anchor = entrants.insert(anchor, {anchor_, 0});
    anchor->is_for_search = false;  // No deadline may leave it out.
    anchor->samples = std::max(anchor->samples, anchor_samples * repeats_);

    const Race race{
        .kind = RaceKind::search,
        .trials = course_.round ? course_.round(entrants) : course_.track.race(entrants)};
    if (!race.trials.empty()) course_.record(race);
    std::map<Point, std::vector<double>> samples;
    for (Observation& seen : absorb(race)) samples[seen.point] = std::move(seen.samples_us);

    std::vector<Observation> answers;
    for (const Request& request : requests) {
      if (samples.contains(request.point)) tried_.insert(request.point);
      is_any_left_out_ |= !totals_.contains(request.point);
      std::vector<double>& taken = samples[request.point];
      taken.resize(std::min(taken.size(), static_cast<std::size_t>(request.samples) * repeats_));
      launches_ += taken.size();
      answers.push_back({request.point, taken});
    }
    return answers;
  }

  double timer_step_us() const override { return course_.track.timer_step_us(); }

  /// The race's trials that lie in the space, corrected for drift.
  std::vector<Observation> absorb(const Race& race) {
    double factor = 1;
    for (const Trial& trial : race.trials) {
      if (trial.config == anchor_) factor = drift_.correction(trial.samples_us);
    }
    std::vector<Observation> observations;
    for (const Trial& trial : race.trials) {
      const std::optional<Point> point = space_.point_of(trial.config);
      if (!point) continue;
      Observation& seen = observations.emplace_back(Observation{*point, trial.samples_us});
      for (double& sample : seen.samples_us) sample *= factor;

      Trial& total = totals_.try_emplace(*point, Trial{trial.config}).first->second;
      append(total.samples_us, seen.samples_us);
      if (trial.status != TrialStatus::ok) total = trial;
    }
    return observations;
  }

  Exploration summary(const Outcome& outcome) const {
    Exploration result{.candidates = tried_.size(),
                       .launches = launches_,
                       .covered = outcome.covered && !is_any_left_out_};
    for (const Point& point : outcome.ranking) result.ranking.push_back(space_.config_at(point));
    for (const auto& [point, trial] : totals_) result.trials.push_back(trial);
    return result;
  }

 private:
  const Course& course_;
  const Space& space_;
  const Config& anchor_;
  std::function<void(std::size_t)> before_round_;
  int repeats_;
  DriftGauge drift_;
  std::map<Point, Trial> totals_;
  std::set<Point> tried_;
  std::size_t launches_ = 0;
  bool is_any_left_out_ = false;  // By the deadline. To the search it looks like a failure.
};

}  // namespace

Exploration explore(const Course& course, const Space& space, const Limits& limits,
                    const Background& background, std::uint64_t seed,
                    const std::function<void(double share_done)>& progress) {
  const double goal =
      limits.exhaustive ? count_points(space) : static_cast<double>(limits.candidates);
  GpuEvaluator evaluator(course, space, background.anchor, [&](std::size_t tried) {
    progress(std::min(static_cast<double>(tried) / goal, 1.0));
  });
  Leads leads;
  for (Race race : background.earlier) {
    if (race.kind != RaceKind::search) continue;
    std::erase_if(race.trials, [](const Trial& trial) { return is_transient(trial.status); });
    for (Observation& seen : evaluator.absorb(race)) leads.earlier.push_back(std::move(seen));
  }
  for (const Config& hint : background.hints) {
    if (const auto point = space.point_of(hint)) leads.hints.push_back(*point);
  }
  for (const Trial& trial : background.related) {
    if (const auto point = space.point_of(trial.config))
      leads.related.push_back({*point, trial.samples_us});
  }
  return evaluator.summary(search(space, evaluator, limits, leads, seed));
}

}  // namespace vectune
