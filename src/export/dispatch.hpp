#pragma once

#include <cstdint>
#include <limits>

#include "src/job/kernels.hpp"
#include "src/job/selection.hpp"

namespace vectune {

/// Which config runs one op at which N, and why.
struct Dispatch {
  struct Range {
    Config config;
    std::uint64_t last_n = std::numeric_limits<std::uint64_t>::max();
    int model = 0;  ///< Its place in `models`, from 1. 0 for any GPU.
  };

  Op op;  ///< With the user's names.
  Workload workload;
  std::vector<Range> ranges;            ///< Ascending for each model. Neighbours differ.
  std::vector<std::string> provenance;  ///< Lines that say where the configs came from.
  std::vector<GpuModel> models;         ///< If it picks by the current device.
};

/// One exported function, for one dtype.
struct Function {
  std::string name;
  /// One, or for `sum_rows` one for each K from 1 up. A K that nothing was asked for has the
  /// default config and no provenance.
  std::vector<Dispatch> dispatches;

  const Op& op() const { return dispatches.front().op; }
  Dtype dtype() const { return dispatches.front().workload.dtype; }
  /// Of all its dispatches.
  std::vector<std::string> provenance() const;
};

Dispatch dispatch_by_size(const Kernels& kernels, const Op& op, const std::vector<Choice>& choices);
Dispatch dispatch_given(const Op& op, const Workload& workload, const Config& config);

/// A function for each dtype of `dispatches`, named such as add_f16.
std::vector<Function> functions_of(const Kernels& kernels, const std::vector<Dispatch>& dispatches);

}  // namespace vectune
