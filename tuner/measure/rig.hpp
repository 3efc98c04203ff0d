#pragma once

#include <functional>
#include <map>
#include <optional>

#include "tuner/measure/checker.hpp"
#include "tuner/measure/messages.hpp"
#include "tuner/measure/stopwatch.hpp"

namespace vectune {

/// All that the worker keeps on the GPU: modules, one problem's arrays and its contenders.
class Rig {
 public:
  Rig(const Gpu& gpu, const std::string& timing_cubin);

  /// Throws an `out_of_memory` CudaError if the arrays do not fit.
  void set_problem(const Problem& problem, const std::string& probes);
  /// Moves the problem to other memory, if the GPU has room for a second copy.
  void next_allocation();
  std::size_t allocations() const { return pool_.size(); }

  void load(const std::string& id, const std::string& cubin);
  Verification check(const Enrolment& enrolment);

  /// Calls `report` with the samples, a few at a time.
  void time(const std::vector<std::size_t>& order,
            const std::function<void(const std::vector<double>&)>& report);

 private:
  Contender prepare(const Enrolment& enrolment);
  Verification verify(Plan::Kind kind, const Contender& contender);

  const Gpu& gpu_;
  Stopwatch stopwatch_;
  std::map<std::string, void*> modules_;
  Problem problem_;
  std::optional<Checker> checker_;
  ArrayPool pool_;
  ArrayPool reference_pool_;
  ArrayPool copy_pool_;
  Checker::Bench small_;
  Operands operands_;
  std::map<std::size_t, Contender> contenders_;
};

}  // namespace vectune
