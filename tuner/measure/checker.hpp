#pragma once

#include <optional>
#include <string>

#include "tuner/measure/contender.hpp"
#include "tuner/measure/messages.hpp"
#include "tuner/measure/probing.hpp"

namespace vectune {

/// Compares a config's output on one problem with the reference, on the GPU.
///
/// The reference is slow, and configs of one op give the same bits. So once a config has passed,
/// any other whose arrays have the same digests passes too.
class Checker {
 public:
  /// Memory for the small cases. It outlives the checkers, since freeing disturbs the timing.
  struct Bench {
    explicit Bench(const Gpu& gpu);
    Handle tallies;
    std::optional<Arrays> arrays;
  };

  /// `probes` is the loaded module of templates/probe/probe.cuh, or for users' kernels, of
  /// probe_own.cuh.
  Checker(const Gpu& gpu, void* probes, const Problem& problem, Bench& bench);

  /// Gives the inputs random values.
  void fill(const Operands& operands) const;
  /// The same for memory that is no operand, and has room for guards.
  void fill_with_noise(void* start, std::uint64_t bytes) const;
  /// Fills again the inputs that a launch overwrites, if there are any.
  void restore(const Operands& operands) const;

  /// Runs the config on `filled` and on small awkward cases: ragged, short and in place.
  /// Describes the first fault, if there is one. The read-only inputs are then as they were.
  Verification check(const Contender& contender, const Operands& filled);

  /// Runs a user's kernel on `filled` alone, and holds it to a tolerance.
  Verification check_own(const Contender& contender, const Operands& filled) const;
  /// Runs it on `spare`, whose outputs later kernels must match.
  Verification learn_from(const Contender& reference, const Operands& spare);

 private:
  struct Case {
    const char* name;
    Operands operands;
    Probe probe;
  };

  Case hardest_case(const Operands& operands) const;
  Launch over(Kernel kernel, const Probe& probe) const;
  void fill(const Probe& probe, bool (*which)(const ProbeArray&)) const;
  std::vector<Tally> run(const Contender& contender, const std::vector<Case>& cases,
                         bool verify) const;
  /// `differed` says that a run just before had other digests than the trusted ones.
  std::optional<std::string> first_fault(const std::vector<Case>& cases,
                                         const std::vector<Tally>& tallies, bool differed) const;

  const Gpu& gpu_;
  Kernel fill_;
  Kernel digest_;
  Kernel verify_;
  void* probes_;
  Probe timed_;  // Less the addresses.
  Tally* tallies_;
  std::vector<Case> small_cases_;
  std::vector<Tally> trusted_;  // Of the last config that the reference passed.
};

/// Whether a failed check's detail blames the very first result.
bool is_wrong_from_the_start(std::string_view detail);

}  // namespace vectune
