#include "src/job/kernels.hpp"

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
    const auto& own = op_of(workload).own;
    winner.stale |=
        own && !admits(*own, race.standings.front().config, {race.problem, run.device.model.arch});
    if (winner.cross) add_missing_settings(*winner.cross, rules(workload).default_config());
  }
  return found;
}

}  // namespace vectune
