#pragma once

// From chosen configs to what an export runs at which shape.

#include "src/results/lineup.hpp"

namespace vectune {

/// The lineup is that of the choices.
Dispatch dispatch_by_shape(const Op& op, const std::vector<Choice>& choices, const Lineup& lineup);
/// If the op fits its kernels to a width, the config serves that of `shape`.
Dispatch dispatch_given(const Op& op, const Workload& workload, const Config& config,
                        const std::optional<Extents>& shape);

/// `each` has a dispatch of one workload for each of `models`. Other GPUs get a general op's
/// default config. Any other op has none that is known to be right, so they get the oldest model's.
Dispatch dispatch_by_model(const std::vector<GpuModel>& models, const std::vector<Dispatch>& each);

/// A function for each dtype of `dispatches`, named such as add_f16, for all of `variants`.
std::vector<Function> functions_of(const std::vector<OpPtr>& variants,
                                   const std::vector<Dispatch>& dispatches);

}  // namespace vectune
