#include "tuner/tune/heat.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tuner/stats/estimate.hpp"

namespace vectune {
namespace {

constexpr int fewest_samples = 2;
constexpr int most_samples = 200;
constexpr int pilot_samples = 4;
// Beside even the shortest call, a step this fine adds little to the scatter.
constexpr double fine_step_us = 0.05;
// Under a deadline, a heat grows only while the time left would hold this many.
constexpr int heats_in_reserve = 8;
constexpr int throttled_attempts = 2;
// Many cards run a little under their stated top clock when all is well.
constexpr double healthy_clock_share = 0.75;

std::optional<std::string> throttling(const Health& health, const Device& device) {
  const bool slow =
      health.sm_clock_mhz > 0 && health.sm_clock_mhz < healthy_clock_share * device.sm_clock_mhz;
  if (!slow && health.throttle_reasons.empty()) return std::nullopt;
  return fmt::format(
      "the GPU is throttled: its clock is at {} of {} MHz{}. Times are slower than they could be; "
      "{}, then tune with --force",
      health.sm_clock_mhz, device.sm_clock_mhz,
      health.throttle_reasons.empty() ? "" : " (" + health.throttle_reasons + ")",
      health.throttle_reasons == power_cap_reason ? "raise its power limit if you can"
                                                  : "let it cool");
}

/// Six digits are far finer than any interval, and keep dumps short.
Estimate rounded(const Estimate& estimate) {
  const auto round = [](double value) { return std::stod(fmt::format("{:.5e}", value)); };
  return {round(estimate.value), round(estimate.low), round(estimate.high)};
}

int samples_for_timer(const Course& course, const std::vector<Config>& configs, int samples) {
  const int most = course.deadline
                       ? samples_per_allocation(course, 0, configs.size(), heats_in_reserve)
                       : most_samples;
  if (samples >= most) return samples;
  return static_cast<int>(
      std::min<double>(std::round(samples * timer_handicap(course, configs)), most));
}

}  // namespace

double timer_handicap(const Course& course, const std::vector<Config>& configs) {
  const double step_us = course.track.timer_step_us();
  if (step_us < fine_step_us) return 1;
  const auto entrants = mapped(configs, [](const Config& each) {
    return Entrant{each, pilot_samples};
  });
  double handicap = 1;
  for (const Trial& trial : course.track.race(entrants)) {
    if (trial.status != TrialStatus::ok) continue;
    handicap = std::max(handicap, samples_for_one(middle_mean(trial.samples_us, step_us), step_us));
  }
  return handicap;
}

int samples_per_allocation(const Course& course, double gpu_us, std::size_t configs, int heats) {
  if (course.deadline) {
    const double left_us =
        std::chrono::duration<double, std::micro>(*course.deadline - Clock::now()).count();
    // The rest is for filling arrays, building graphs and a heat that has to be repeated.
    gpu_us = left_us * 2 / 3 / heats / static_cast<double>(configs);
  }
  const double samples = gpu_us / course.track.expected_sample_us();
  return static_cast<int>(
      std::clamp<double>(std::round(samples / allocations_per_heat), fewest_samples, most_samples));
}

Race run_heat(const Course& course, const std::vector<Config>& configs, int samples) {
  samples = samples_for_timer(course, configs, samples);
  const auto entrants = mapped(configs, [&](const Config& each) { return Entrant{each, samples}; });

  for (int attempt = 1;; ++attempt) {
    Race heat{.kind = RaceKind::playoff,
              .trials = course.track.race(entrants, allocations_per_heat)};
    const Health health = course.track.health();
    if (const auto warning = throttling(health, course.track.device())) {
      if (attempt < throttled_attempts && !course.deadline) continue;
      heat.warnings.push_back(*warning);
    }
    append(heat.warnings, health.warnings);
    append(heat.warnings, course.track.warnings());
    if (health.other_processes > 0) {
      heat.warnings.emplace_back(
          "another process is using the GPU, which disturbs the times. Stop it, then tune with "
          "--force");
    }
    if (course.track.allocations() == 1) {
      heat.warnings.emplace_back(
          "the arrays fit the GPU only once, so the interval leaves out the effect of where they "
          "lie");
    }
    return heat;
  }
}

std::vector<Standing> standings_against(const Course& course, const Race& heat,
                                        const Config& reference) {
  const auto base = std::ranges::find(heat.trials, reference, &Trial::config);
  if (base == heat.trials.end() || base->status != TrialStatus::ok) return {};
  const double step_us = course.track.timer_step_us();
  std::vector<Standing> standings;
  for (const Trial& trial : heat.trials) {
    if (trial.status != TrialStatus::ok) continue;
    const Estimate time_us = estimate_time(trial.samples_us, allocations_per_heat, step_us);
    const Estimate ratio =
        trial.config == reference
            ? Estimate{1, 1, 1}
            : estimate_ratio(trial.samples_us, base->samples_us, allocations_per_heat, step_us);
    standings.push_back({trial.config, rounded(time_us), rounded(ratio),
                         course.track.verification({trial.config}).blocks_per_sm});
  }
  const auto place = [&](const Standing& standing) {
    return standing.config == reference ? 0 : standing.ratio.value;
  };
  std::stable_sort(standings.begin(), standings.end(),
                   [&](const Standing& a, const Standing& b) { return place(a) < place(b); });
  return standings;
}

}  // namespace vectune
