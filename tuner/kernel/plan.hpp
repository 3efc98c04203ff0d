#pragma once

// What the tuner compiles and launches to time a config.

#include <string>
#include <vector>

#include "tuner/kernel/steps.hpp"
#include "tuner/kernel/templates.hpp"

namespace vectune {

/// The newest architecture that the templates know. It accepts every config that any does.
inline constexpr int newest_arch = 120;

/// "add_f16", the name of the exported function.
std::string function_name(const Workload& workload);

/// The device code that all configs of a workload share.
std::string device_source(const Templates& templates, const Workload& workload);

/// Changes when the workload's kernels or their launch do, which makes older results stale. Empty
/// for an unknown op.
std::string source_fingerprint(const Templates& templates, const Workload& workload);

struct PlannedLaunch {
  std::string entry;
  Shape shape{};
  bool dependent = false;
};

/// Configs that differ only in their grid or residency share a definition.
struct Plan {
  std::string definition;  ///< Defines the entries, after `device_source`.
  std::vector<PlannedLaunch> launches;
  std::size_t main = 0;  ///< The launch whose residency is recorded.
};

/// A program of just this config's kernels, the main one first.
CompileUnit standalone_unit(const Templates& templates, const Problem& problem, const Config& config);

Plan make_plan(const Problem& problem, const Config& config);

}  // namespace vectune
