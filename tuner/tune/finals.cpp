#include "tuner/tune/finals.hpp"

#include <cmath>

#include "tuner/tune/heat.hpp"
#include "tuner/tune/heats.hpp"

namespace vectune {
namespace {

struct HeatEffort {
  double gpu_us;  ///< For one finalist on one course.
  double fewest_samples;
};
// Short launches scatter most, and long ones are where a tenth of a percent counts.
constexpr HeatEffort for_one_state{9000, 36};
constexpr HeatEffort for_each_of_several{2500, 12};
constexpr int most_changes_of_lead = 2;
// A short heat cannot show a small loss, so one that only looks like it keeps a challenger out.
constexpr double most_apparent_loss = 1.01;

std::ptrdiff_t count_changes(const Config& config, const Config& usual) {
  return std::ranges::count_if(
      config.settings, [&](const Setting& each) { return !contains(usual.settings, each); });
}

/// The fastest first, and all against that. Empty if none of them worked.
std::vector<Standing> ranked(const Heats& heats, const std::vector<Config>& eligible) {
  const auto among_eligible = [&](const Config& reference) {
    return filtered(heats.against(reference),
                    [&](const Standing& each) { return contains(eligible, each.config); });
  };
  for (const Config& config : eligible) {
    const std::vector<Standing> rough = among_eligible(config);
    if (rough.empty()) continue;
    return among_eligible(
        std::ranges::min(rough, {}, [](const Standing& each) { return each.ratio.value; }).config);
  }
  return {};
}

/// Who leads after a heat. The incumbent keeps or regains the lead in every heat that does not show
/// it beaten, so it takes two heats in a row to unseat it.
std::optional<Config> next_leader(const Heats& heats, const Finalists& finalists,
                                  const std::vector<Config>& eligible,
                                  const std::optional<Config>& leader) {
  const auto beats = [&](const Config& config, const std::optional<Config>& other) {
    if (!other || !contains(eligible, *other)) return true;
    for (const Standing& standing : heats.against(*other)) {
      if (standing.config == config) return standing.ratio.high < 1;
    }
    return true;  // The other has failed.
  };
  const std::vector<Standing> standings = ranked(heats, eligible);
  if (standings.empty()) return std::nullopt;
  Config front = standings.front().config;
  if (!beats(front, leader))
    return beats(*leader, finalists.incumbent) ? leader : finalists.incumbent;
  for (const Standing& standing : standings) {
    const bool is_simpler =
        count_changes(standing.config, finalists.usual) < count_changes(front, finalists.usual);
    if (is_simpler && standing.ratio.low <= 1 && standing.config != leader &&
        beats(standing.config, finalists.incumbent))
      front = standing.config;
  }
  return beats(front, finalists.incumbent) ? front : finalists.incumbent;
}

/// Takes out those that lose to the usual config somewhere.
void drop_losers(std::vector<Config>& eligible, const Heats& heats, const Finalists& finalists,
                 const std::optional<Config>& leader) {
  const std::vector<Config> losers = heats.losers_to(finalists.usual, [&](const Config& config) {
    return config == leader || config == finalists.incumbent ? HUGE_VAL : most_apparent_loss;
  });
  std::erase_if(eligible, [&](const Config& config) { return contains(losers, config); });
}

}  // namespace

std::optional<Config> hold_finals(std::span<const Course> courses, const Finalists& finalists,
                                  const std::string& scope) {
  const bool is_all_round = courses.size() > 1;
  std::vector<Config> eligible = finalists.challengers;
  if (finalists.incumbent) add_once(eligible, *finalists.incumbent);
  std::vector<Config> field = eligible;
  add_once(field, finalists.usual);
  for (const Config& bystander : finalists.bystanders) add_once(field, bystander);
  const std::vector<int> samples = mapped(courses, [&](const Course& course) {
    const HeatEffort effort = is_all_round ? for_each_of_several : for_one_state;
    const double sample_us = course.entered().track.expected_sample_us();
    return samples_per_allocation(course,
                                  std::max(effort.gpu_us, effort.fewest_samples * sample_us),
                                  field.size(), 2 * static_cast<int>(courses.size()));
  });

  std::optional<Config> leader;
  for (int changes = -1;; ++changes) {
    Heats heats(courses, field, samples);
    if (is_all_round) drop_losers(eligible, heats, finalists, leader);
    const std::optional<Config> next = next_leader(heats, finalists, eligible, leader);
    const bool may_win = leader && contains(eligible, *leader) && !heats.against(*leader).empty();
    if (may_win && (next == leader || changes >= most_changes_of_lead)) {
      heats.record_as(is_all_round ? RaceKind::all_round : RaceKind::verdict, *leader, scope);
      return leader;
    }
    // That a space has no all-rounder is an answer too, and is not sought again.
    heats.record(is_all_round && !next ? scope : "");
    if (!next) return std::nullopt;
    leader = next;
  }
}

}  // namespace vectune
