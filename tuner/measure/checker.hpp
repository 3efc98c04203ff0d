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

  /// `probes` is the loaded module of templates/probe/probe.cuh.
  Checker(const Gpu& gpu, void* probes, const Problem& problem, Bench& bench);

  /// Gives the inputs random values.
  void fill(const Operands& operands) const;
  /// Fills again the inputs that a launch overwrites, if there are any.
  void restore(const Operands& operands) const;

  /// Runs the config on `filled` and on small awkward cases: ragged, short and in place.
  /// Describes the first fault, if there is one. The read-only inputs are then as they were.
  Verification check(const Contender& contender, const Operands& filled);

 private:
  struct Case {
    const char* name;
    Operands operands;
    Probe probe;
  };

  Probe probe_of(const Operands& operands, Data data) const;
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
  Program program_;
  Data data_;
  Tally* tallies_;
  std::vector<Case> small_cases_;
  std::vector<Tally> trusted_;  // Of the last config that the reference passed.
};

}  // namespace vectune
