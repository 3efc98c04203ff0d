#pragma once

#include "tuner/check/cases.hpp"
#include "tuner/core/record.hpp"

namespace vectune {

/// How a sample is taken.
struct Sampling {
  Prelude prelude = Prelude::overwrite_l2;
  int calls = 1;   ///< More than one are replayed as a graph, behind an untimed one.
  int copies = 1;  ///< Of the arrays, on which the calls take turns.
  /// The array that a producer writes before each call, and that a consumer reads after it, or -1.
  int produced = -1;
  int consumed = -1;

  auto operator<=>(const Sampling&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// All that the worker knows of a problem.
struct WorkOrder {
  std::vector<CheckCase> cases;     ///< The first is the timed one.
  std::vector<std::string> probes;  ///< The loaded modules of `probe_sources`.
  bool has_reference = false;
  int copies = 1;             ///< The most that a sample will ask for.
  bool by_tolerance = false;  ///< Some plans are checked so, and the module has the kernels for it.
  bool by_rows = false;       ///< Likewise.
};

/// A plan for the worker to load and check. Later requests name it by its id.
struct Enrolment {
  std::size_t id = 0;
  std::string module;
  Plan::Checking checking = Plan::Checking::none;
  std::vector<std::vector<PlannedLaunch>> launches;  ///< For each case that it is checked on.
  std::size_t main = 0;
  std::uint64_t copy_bytes = 0;
  std::vector<PlannedSymbol> symbols;
  std::vector<std::uint64_t> scratch_elements;
};

struct Verification {
  TrialStatus status = TrialStatus::ok;
  std::string detail;
  int blocks_per_sm = 0;
  Accuracy accuracy;
  bool is_wrong_from_the_start = false;  ///< The fault is in the very first result.
};

/// Where the arrays lie moves a time by more than the best configs differ. So the races that decide
/// are spread over this many allocations.
inline constexpr int allocations_per_heat = 6;

/// What a prelude writes or reads.
inline std::uint64_t flush_bytes(const Device& device) { return 2 * device.l2_bytes; }

}  // namespace vectune
