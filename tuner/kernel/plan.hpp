#pragma once

// What the tuner compiles and launches to time a config.

#include <array>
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

/// A launch that is worked out for one problem.
struct FixedLaunch {
  std::array<unsigned, 3> grid = {1, 1, 1};
  std::array<unsigned, 3> block = {1, 1, 1};
  unsigned shared_bytes = 0;
  /// One for each parameter, or all of them for one that is a struct.
  std::vector<std::uint64_t> words;
  /// For each word, which of the problem's arrays gives it its address, or -1.
  std::vector<int> arrays;

  unsigned threads() const { return block[0] * block[1] * block[2]; }
};

struct Plan {
  enum class Kind {
    built_in,
    own,        ///< Checked at the timed size only, within a tolerance.
    reference,  ///< Says what is right for the `own` ones after it.
    unchecked,
    copy,  ///< The driver's, of as many bytes as the problem moves. It has no code.
  };
  Kind kind = Kind::built_in;

  // For a built-in kernel. Configs that differ only in their grid or residency share a definition.
  std::string definition;  ///< Defines the entries, after `device_source`.
  std::vector<PlannedLaunch> launches;
  std::size_t main = 0;  ///< The launch whose residency is recorded.

  // For any other.
  CompileUnit unit;
  FixedLaunch fixed;
  std::string objection;  ///< Why it cannot be launched, if so.
};

Plan make_plan(const Problem& problem, const Config& config);

/// A program of just this config's kernels, the main one first.
CompileUnit standalone_unit(const Templates& templates, const Problem& problem,
                            const Config& config);

}  // namespace vectune
