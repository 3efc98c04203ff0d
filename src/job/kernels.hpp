#pragma once

#include "db/lookup.hpp"
#include "tuner/kernel/plan.hpp"

namespace vectune {

/// Today's templates with the rules of their space.
struct Kernels {
  Templates templates;
  SpaceRules rules{templates.space_definition()};

  std::vector<Winner> winners(const Catalog& catalog, const GpuModel& gpu,
                              const Workload& workload) const {
    return catalog.winners(gpu, workload, source_fingerprint(templates, workload));
  }
};

}  // namespace vectune
