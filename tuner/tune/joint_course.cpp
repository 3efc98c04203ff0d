#include "tuner/tune/joint_course.hpp"

#include <array>
#include <cmath>

#include "tuner/stats/estimate.hpp"

namespace vectune {

JointCourse::JointCourse(std::span<const Course> courses, Config usual,
                         std::function<bool(const Config&)> may_run)
    : courses_(courses),
      usual_(std::move(usual)),
      may_run_(std::move(may_run)),
      joint_{courses.front().track, [](const Race&) {}, courses.front().deadline,
             courses.front().cache, std::bind_front(&JointCourse::round, this)} {}

std::vector<Trial> JointCourse::round(const std::vector<Entrant>& entrants) {
  const auto legal = filtered(entrants, [&](const Entrant& each) {
    return each.config == usual_ || may_run_(each.config);
  });
  const double weight = 1 / static_cast<double>(courses_.size());
  std::vector<Trial> joint;
  std::map<std::string, std::size_t> races_run;
  for (const Course& course : courses_) {
    const std::vector<Trial> trials = course.entered().track.race(legal);
    if (!trials.empty()) course.record({.kind = RaceKind::playoff, .trials = trials});
    const auto usual = std::ranges::find(trials, usual_, &Trial::config);
    for (const Trial& trial : trials) {
      const std::vector<double>& samples = trial.samples_us;
      Trial& product = joint[add_once(
          joint, {.config = trial.config, .samples_us = std::vector(samples.size(), 1.0)},
          &Trial::config)];
      ++races_run[to_string(trial.config)];
      if (trial.status != TrialStatus::ok) product = trial;
      for (std::size_t i = 0; i < product.samples_us.size(); ++i)
        product.samples_us[i] *= std::pow(samples[i], weight);
      if (samples.empty() || usual == trials.end() || usual->samples_us.empty()) continue;
      Lag& lag = lags_[to_string(trial.config)][course.cache];
      const auto count = static_cast<double>(samples.size());
      const double step_us = course.track.timer_step_us();
      lag.log_ratios +=
          count * std::log(middle_mean(samples, step_us) / middle_mean(usual->samples_us, step_us));
      lag.samples += count;
    }
  }
  // A lost worker may have left a config out on some course.
  std::erase_if(joint, [&](const Trial& each) {
    return each.status == TrialStatus::ok && races_run[to_string(each.config)] < courses_.size();
  });
  for (Trial& trial : joint) {
    const double factor = surcharge(trial.config);
    for (double& sample : trial.samples_us) sample *= factor;
  }
  return joint;
}

double JointCourse::surcharge(const Config& config) const {
  struct Charge {
    double per_lag;
    double noise_of_one_sample;
  };
  // A lag that is beyond doubt bars a config from winning, however much it gains elsewhere.
  constexpr std::array<Charge, 2> charges = {{{3, 0.01}, {20, 0.04}}};
  double sum = 0;
  if (const auto lags = lags_.find(to_string(config)); lags != lags_.end()) {
    for (const auto& [cache, lag] : lags->second) {
      for (const auto [per_lag, noise] : charges)
        sum += per_lag * std::max(0.0, lag.value() - noise / std::sqrt(lag.samples));
    }
  }
  return std::exp(std::min(sum, 1.0));
}

bool JointCourse::seems_to_lose(const Config& config) const {
  constexpr double a_little = 0.005;
  const auto lags = lags_.find(to_string(config));
  return lags != lags_.end() && std::ranges::any_of(lags->second, [](const auto& entry) {
           return entry.second.value() > a_little;
         });
}

}  // namespace vectune
