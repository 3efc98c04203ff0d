#pragma once

#include "tuner/check/judge.hpp"
#include "tuner/worker/filler.hpp"

namespace vectune {

/// Checks plans by tolerance, with the kernels of templates/probe/probe_own.cuh.
class OwnChecker {
 public:
  OwnChecker(const Gpu& gpu, void* probes, const CheckCase& timed, const Filler& filler,
             const Filler::Memory& memory);

  /// Runs it on `spare`, whose outputs later plans must match.
  Verification learn_from(const LoadedPlan& reference, const Call& spare, const Call& filled);
  /// After any reference has run.
  Doubts doubts(const Call& filled);
  /// Describes the first fault, if there is one. The read-only inputs are then as they were.
  Verification check(const LoadedPlan& plan, const Call& filled);

 private:
  template <class Result>
  Result result_of(Kernel kernel, const Probe& probe, const Task& task) const;
  Call with_expected(Call call) const;
  const Judge& judge(const Call& call);
  Ruling ruling_on(const LoadedPlan& plan, const Call& call);

  const Gpu& gpu_;
  Kernel gauge_;
  Kernel compare_;
  const CheckCase& timed_;
  const Filler& filler_;
  void* results_;
  std::vector<void*> learnt_;  // The reference's arrays.
  std::optional<Judge> judge_;
};

}  // namespace vectune
