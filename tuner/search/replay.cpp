#include "tuner/search/replay.hpp"

#include <fmt/format.h>

#include "tuner/core/error.hpp"
#include "tuner/search/recording.hpp"
#include "tuner/stats/timer_step.hpp"

namespace vectune {
namespace {

double timer_step_of(const Recording& recording) {
  std::vector<double> all;
  for (const auto& [point, samples] : recording.samples_us) {
    all.insert(all.end(), samples.begin(), samples.end());
  }
  return find_timer_step(all);
}

class Replayer final : public Evaluator {
 public:
  // The seed is complemented so that the draws do not repeat the search's own.
  Replayer(const Recording& recording, std::uint64_t seed)
      : recording_(recording), step_us_(timer_step_of(recording)), rng_(~seed) {}

  std::vector<Observation> measure(const std::vector<Request>& requests) override {
    std::vector<Observation> observations;
    for (const Request& request : requests) {
      const std::vector<double>& recorded = recording_.samples_us.at(request.point);
      std::vector<double> drawn(recorded.empty() ? 0 : request.samples);
      for (double& sample : drawn) sample = recorded[rng_() % recorded.size()];
      observations.push_back({request.point, std::move(drawn)});
    }
    return observations;
  }

  double timer_step_us() const override { return step_us_; }

 private:
  const Recording& recording_;
  double step_us_;
  Rng rng_;
};

/// Columns that depend on each other leave a grid too sparse to sample by rejection. Such a space
/// gets one branch a row.
Space space_of(const Recording& recording) {
  constexpr double max_points_per_row = 200;
  const auto recorded = [&](const Point& point) { return recording.samples_us.contains(point); };
  Space grid(recording.parameters, recorded);
  const auto rows = static_cast<double>(recording.samples_us.size());
  if (grid.unconstrained_size() <= max_points_per_row * rows) return grid;

  std::vector<Branch> branches;
  for (const auto& [point, samples] : recording.samples_us) {
    Branch& branch = branches.emplace_back();
    for (const std::uint16_t index : point) branch.push_back({index});
  }
  return {recording.parameters, recorded, std::move(branches)};
}

}  // namespace

Replay replay(std::string_view csv, const Limits& limits, std::uint64_t seed) {
  if (!limits.exhaustive && (limits.candidates == 0 || limits.launches == 0)) {
    throw bad_input("a replay needs at least one candidate and one launch");
  }
  const Recording recording = parse_recording(csv);
  const Space space = space_of(recording);
  Replayer replayer(recording, seed);
  const Outcome outcome = search(space, replayer, limits, {}, seed);
  if (outcome.ranking.empty()) {
    throw run_failed(
        fmt::format("every config tried failed ({} of {} rows): {}", outcome.candidates,
                    recording.samples_us.size(),
                    outcome.covered ? "no row has samples" : "allow more candidates and launches"));
  }
  return {space.config_at(outcome.ranking.front()), outcome.candidates, outcome.launches};
}

}  // namespace vectune
