#pragma once

#include "db/lookup.hpp"
#include "tuner/kernel/plan.hpp"

namespace vectune {

/// Today's templates with the rules of their space.
struct Kernels {
  Templates templates;
  SpaceRules rules{templates.space_definition()};

  /// A parameter that is newer than a stored config takes its default value there.
  std::vector<Winner> winners(const Catalog& catalog, const GpuModel& gpu,
                              const Workload& workload) const;
};

}  // namespace vectune
