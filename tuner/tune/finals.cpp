#include "tuner/tune/finals.hpp"

#include "tuner/stats/estimate.hpp"
#include "tuner/tune/heat.hpp"

namespace vectune {
namespace {

// Short launches scatter most, and long ones are where a tenth of a percent counts.
constexpr double gpu_us_per_finalist = 9000;
constexpr double fewest_samples_per_finalist = 36;
constexpr int most_changes_of_lead = 2;

std::optional<Config> fastest(const Race& heat, const std::vector<Config>& eligible) {
  const Trial* best = nullptr;
  for (const Trial& trial : heat.trials) {
    if (trial.status != TrialStatus::ok || !contains(eligible, trial.config)) continue;
    if (best == nullptr || middle_mean(trial.samples_us) < middle_mean(best->samples_us))
      best = &trial;
  }
  return best != nullptr ? std::optional(best->config) : std::nullopt;
}

/// Who leads after a heat. The incumbent keeps or regains the lead in every heat that does not show
/// it beaten, so it takes two heats in a row to unseat it.
std::optional<Config> next_leader(const Course& course, const Race& heat,
                                  const std::vector<Config>& eligible,
                                  const std::optional<Config>& incumbent,
                                  const std::optional<Config>& leader) {
  const auto beats = [&](const Config& config, const std::optional<Config>& other) {
    if (!other) return true;
    for (const Standing& standing : standings_against(course, heat, *other)) {
      if (standing.config == config) return standing.ratio.high < 1;
    }
    return true;  // The other has failed.
  };
  std::optional<Config> best = fastest(heat, eligible);
  if (!best) return best;
  const Config& front = beats(*best, leader) ? *best : *leader;
  return beats(front, incumbent) ? front : *incumbent;
}

}  // namespace

std::optional<Race> hold_finals(const Course& course, const Finalists& finalists,
                                const std::string& scope) {
  std::vector<Config> eligible = finalists.challengers;
  if (finalists.incumbent) add_once(eligible, *finalists.incumbent);
  std::vector<Config> field = eligible;
  for (const Config& bystander : finalists.bystanders) add_once(field, bystander);
  const double sample_us = course.track.expected_sample_us();
  const double gpu_us = std::max(gpu_us_per_finalist, fewest_samples_per_finalist * sample_us);
  const int samples = samples_per_allocation(course, gpu_us, field.size(), 2);

  std::optional<Config> leader;
  for (int changes = -1;; ++changes) {
    Race heat = run_heat(course, field, samples);
    const std::optional<Config> next =
        next_leader(course, heat, eligible, finalists.incumbent, leader);
    if (leader && (next == leader || changes >= most_changes_of_lead)) {
      heat.standings = standings_against(course, heat, *leader);
    }
    if (!heat.standings.empty()) {
      heat.kind = RaceKind::verdict;
      heat.scope = scope;
      course.record(heat);
      return heat;
    }
    if (!heat.trials.empty()) course.record(heat);
    if (!next) return std::nullopt;
    leader = next;
  }
}

}  // namespace vectune
