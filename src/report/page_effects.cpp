#include "src/report/page_effects.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tuner/stats/estimate.hpp"
#include "tuner/stats/timer_step.hpp"

namespace vectune {
namespace {

bool is_timed(const Trial& trial) {
  return trial.status == TrialStatus::ok && !trial.samples_us.empty();
}

double log_time_of(const Trial& trial, double step_us) {
  return std::log(middle_mean(trial.samples_us, step_us));
}

}  // namespace

/// Only times of one race compare directly, so races are joined by the config that most of them
/// share. That is the default, found this way because an unknown op's default has no name here.
double Effects::log_drift(const std::vector<Trial>& race, double step_us) const {
  int most_races = 0;
  double drift = 0;
  for (const Trial& trial : race) {
    const auto known = pools_.find(to_string(trial.config));
    if (!is_timed(trial) || known == pools_.end() || known->second.races <= most_races) continue;
    most_races = known->second.races;
    drift = log_time_of(trial, step_us) - known->second.log_time();
  }
  return drift;
}

void Effects::add(const std::vector<Trial>& race) {
  const double step_us = find_timer_step(race);
  const double drift = log_drift(race, step_us);
  for (const Trial& trial : race) {
    if (!is_timed(trial)) continue;
    const auto samples = static_cast<double>(trial.samples_us.size());
    Pool& pool = pools_[to_string(trial.config)];
    pool.weighted_log_time += samples * (log_time_of(trial, step_us) - drift);
    pool.samples += samples;
    ++pool.races;
  }
}

std::vector<Effect> Effects::by_parameter() const {
  double fastest = std::numeric_limits<double>::infinity();
  for (const auto& [config, pool] : pools_) fastest = std::min(fastest, pool.log_time());

  std::map<std::string, std::map<Value, Effect::Level>> levels;
  for (const auto& [config, pool] : pools_) {
    const double ratio = std::exp(pool.log_time() - fastest);
    for (const Setting& setting : parse_config(config).settings) {
      Effect::Level& level = levels[setting.name][setting.value];
      level = {setting.value, level.configs == 0 ? ratio : std::min(level.ratio, ratio),
               level.configs + 1};
    }
  }

  std::vector<Effect> effects;
  for (const auto& [parameter, by_value] : levels) {
    if (by_value.size() < 2) continue;
    Effect& effect = effects.emplace_back(Effect{parameter});
    for (const auto& [value, level] : by_value) effect.levels.push_back(level);
    std::ranges::stable_sort(effect.levels, {}, &Effect::Level::ratio);
  }
  return effects;
}

}  // namespace vectune
