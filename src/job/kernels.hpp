#pragma once

#include <map>

#include "db/lookup.hpp"
#include "tuner/kernel/plan.hpp"

namespace vectune {

/// Today's templates with the rules of their spaces.
class Kernels {
 public:
  explicit Kernels(Templates files) : templates(std::move(files)) {}

  const SpaceRules& rules(const Op& op) const;
  const SpaceRules& rules(const Workload& workload) const { return rules(op_of(workload)); }

  /// A parameter that is newer than a stored config takes its default value there.
  std::vector<Winner> winners(const Catalog& catalog, const GpuModel& gpu,
                              const Workload& workload) const;

  /// A stored config as today's space spells it, or nothing if it may not run on the target.
  std::optional<Config> revived(const Config& stored, const Target& target) const;

  const Templates templates;

 private:
  mutable std::map<std::string, SpaceRules> rules_;  // By the op's key.
};

}  // namespace vectune
