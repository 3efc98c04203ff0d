#pragma once

// One export for several GPU models, which picks by the current device.

#include "src/export/dispatch.hpp"

namespace vectune {

/// `each` has a dispatch of one workload for each of `models`. Other GPUs get a built-in op's
/// default config. A user's kernel has none that is known to be right, so they get the first
/// model's.
Dispatch dispatch_by_model(const Kernels& kernels, const std::vector<GpuModel>& models,
                           const std::vector<Dispatch>& each);

/// Statements that set `model`, with models.cuh. Empty for a dispatch of one GPU.
std::string model_lookup(const Dispatch& dispatch);

/// "if (model == 1 && n <= 4096) ", or nothing for the last range.
std::string guard_of(const Dispatch::Range& range, std::string_view n);

}  // namespace vectune
