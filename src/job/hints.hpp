#pragma once

#include "src/job/kernels.hpp"

namespace vectune {

/// A stored config as today's space spells it, or nothing if it can no longer run on the target.
std::optional<Config> revived(const Kernels& kernels, const Config& stored, const Target& target);

/// Configs worth trying first on a problem, most promising first: the default, and what won at
/// about as many bytes on this GPU and on others. They are only ever candidates.
std::vector<Config> gather_hints(const Kernels& kernels, const Catalog& catalog,
                                 const GpuModel& gpu, const Problem& problem);

}  // namespace vectune
