#include "src/job/hints.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/tune/heat.hpp"

namespace vectune {
namespace {

constexpr std::size_t most_hints = 24;

// How far a stored standing is from the problem, in doublings of size.
constexpr double per_place = 0.4;
constexpr double other_dtype = 0.5;
constexpr double other_cache = 1.5;
constexpr double other_gpu = 1;

}  // namespace

std::optional<Config> revived(const Kernels& kernels, const Config& stored, const Target& target) {
  try {
    Config config = kernels.rules.complete(stored);
    if (!kernels.rules.objection(config, target)) return config;
  } catch (const Error&) {
    // It names a parameter or a value that today's templates lack.
  }
  return std::nullopt;
}

const std::vector<Winner>& Hints::winners_of(const GpuModel& model, const Workload& workload) {
  for (const Reading& reading : readings_) {
    if (reading.model == model && reading.workload == workload) return reading.winners;
  }
  readings_.push_back({model, workload, kernels_.winners(catalog_, model, workload)});
  return readings_.back().winners;
}

std::vector<Config> Hints::gather(const Problem& problem) {
  std::vector<std::pair<double, Config>> found;
  for (const GpuModel& model : catalog_.gpus()) {
    for (const Workload& workload : catalog_.workloads(model)) {
      if (workload.op != problem.workload.op) continue;
      const double base = (model == gpu_ ? 0 : other_gpu) +
                          (workload.dtype == problem.workload.dtype ? 0 : other_dtype) +
                          (workload.cache == problem.workload.cache ? 0 : other_cache);
      for (const Winner& winner : winners_of(model, workload)) {
        const Race& verdict = winner.verdict.race;
        double distance =
            base + std::abs(std::log2(static_cast<double>(bytes_moved(verdict.problem)) /
                                      static_cast<double>(bytes_moved(problem))));
        for (const Standing& standing : verdict.standings) {
          found.emplace_back(distance, standing.config);
          distance += per_place;
        }
      }
    }
  }
  // Tuning the problem is about to change these.
  std::erase_if(readings_, [&](const Reading& reading) {
    return reading.model == gpu_ && reading.workload == problem.workload;
  });
  std::stable_sort(found.begin(), found.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });

  std::vector<Config> hints = {kernels_.rules.default_config()};
  for (const auto& [distance, stored] : found) {
    if (hints.size() == most_hints) break;
    if (const auto config = revived(kernels_, stored, {problem, gpu_.arch}))
      add_once(hints, *config);
  }
  return hints;
}

}  // namespace vectune
