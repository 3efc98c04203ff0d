#pragma once

#include <limits>

#include "tuner/core/gpu.hpp"
#include "tuner/op/op.hpp"

namespace vectune {

/// Which config runs one op at which N, and why.
struct Dispatch {
  struct Range {
    Config config;
    std::uint64_t last_n = std::numeric_limits<std::uint64_t>::max();
    int model = 0;  ///< Its place in `models`, from 1. 0 for any GPU.
  };

  OpPtr op;
  Workload workload;
  std::vector<Range> ranges;            ///< Ascending for each model. Neighbours differ.
  std::vector<std::string> provenance;  ///< Lines that say where the configs came from.
  std::vector<GpuModel> models;         ///< If it picks by the current device.
};

/// One exported function, for one dtype.
struct Function {
  std::string name;
  /// One for each of the op's variants. One that was not asked for has the default config and no
  /// provenance.
  std::vector<Dispatch> dispatches;

  const Op& op() const { return *dispatches.front().op; }
  Dtype dtype() const { return dispatches.front().workload.dtype; }
  /// Of all its dispatches.
  std::vector<std::string> provenance() const;
};

/// Statements that set `model`, with models.cuh. Empty for a dispatch of one GPU.
std::string model_lookup(const Dispatch& dispatch);

/// What must hold for the range to serve a call, in variables named `model` and as the axes. Each
/// reads the same in C++ and in Python.
std::vector<std::string> conditions_of(const Dispatch::Range& range,
                                       const std::vector<std::string>& axes);

/// "if (model == 1 && n <= 4096) ", or nothing for the last range.
std::string guard_of(const Dispatch::Range& range, std::string_view n);

}  // namespace vectune
