#include "src/job/kernels.hpp"

#include "tuner/core/error.hpp"

namespace vectune {
namespace {

void add_missing_settings(Race& race, const Config& defaults) {
  for (Standing& standing : race.standings) {
    std::vector<Setting>& settings = standing.config.settings;
    for (std::size_t i = 0; i < defaults.settings.size(); ++i) {
      if (standing.config.find(defaults.settings[i].name) != nullptr) continue;
      settings.insert(settings.begin() + static_cast<std::ptrdiff_t>(i), defaults.settings[i]);
    }
  }
}

}  // namespace

const SpaceRules& Kernels::rules(const Op& op) const {
  if (!rules_.contains(op.key)) rules_.emplace(op.key, templates.space_definition(op));
  return rules_.at(op.key);
}

std::vector<Winner> Kernels::winners(const Catalog& catalog, const GpuModel& gpu,
                                     const Workload& workload) const {
  std::vector<Winner> found =
      catalog.winners(gpu, workload, source_fingerprint(templates, workload));
  if (find_op(workload.op) == nullptr) return found;
  for (Winner& winner : found) {
    add_missing_settings(winner.verdict.race, rules(workload).default_config());
    const auto& [run, race] = winner.verdict;
    winner.stale |= op_of(workload).own &&
                    !revived(race.standings.front().config, {race.problem, run.device.model.arch});
    if (winner.cross) add_missing_settings(*winner.cross, rules(workload).default_config());
  }
  return found;
}

std::optional<Config> Kernels::revived(const Config& stored, const Target& target) const {
  const Op& op = op_of(target.problem.workload);
  try {
    Config config = rules(op).complete(stored);
    if (!rules(op).objection(config, target) && (!op.own || admits(*op.own, config, target)))
      return config;
  } catch (const Error&) {
    // It names a parameter or a value that today's templates lack.
  }
  return std::nullopt;
}

}  // namespace vectune
