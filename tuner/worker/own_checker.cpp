#include "tuner/worker/own_checker.hpp"

namespace vectune {

OwnChecker::OwnChecker(const Gpu& gpu, void* probes, const CheckCase& timed, const Filler& filler,
                       const Filler::Memory& memory)
    : gpu_(gpu),
      gauge_(gpu.find_kernel(probes, "gauge_own_array")),
      compare_(gpu.find_kernel(probes, "compare_own_array")),
      timed_(timed),
      filler_(filler),
      results_(memory.tallies.get()) {}

template <class Result>
Result OwnChecker::result_of(Kernel kernel, const Probe& probe, const Task& task) const {
  Result result{};
  gpu_.zero(results_, sizeof result);
  gpu_.launch(filler_.over(kernel, probe), probe, task, results_);
  gpu_.read(&result, results_, sizeof result);
  return result;
}

Call OwnChecker::with_expected(Call call) const {
  for (std::size_t i = 0; i < learnt_.size(); ++i) {
    if (call.views[i].expected == nullptr) call.views[i].expected = learnt_[i];
  }
  return call;
}

const Judge& OwnChecker::judge(const Call& call) {
  if (judge_) return *judge_;
  return judge_.emplace(
      timed_.formula, call.views, timed_.names,
      [this](const Probe& probe, const Task& task) {
        return result_of<Gauge>(gauge_, probe, task);
      },
      [this](const Probe& probe, const Task& task) {
        return result_of<OwnTally>(compare_, probe, task);
      });
}

Ruling OwnChecker::ruling_on(const LoadedPlan& plan, const Call& call) {
  filler_.reset(call);
  plan.enqueue(call);
  return judge(call).ruling(call.views);
}

Verification OwnChecker::learn_from(const LoadedPlan& reference, const Call& spare,
                                    const Call& filled) {
  learnt_ = spare.arrays;
  filler_.fill(spare);
  const Ruling ruling = ruling_on(reference, with_expected(spare));
  if (!ruling.fault.empty()) return {TrialStatus::wrong_output, ruling.fault};
  return ruling.needs_second_poison ? check(reference, filled) : Verification();
}

Doubts OwnChecker::doubts(const Call& filled) { return judge(with_expected(filled)).doubts(); }

Verification OwnChecker::check(const LoadedPlan& plan, const Call& filled) {
  Call call = with_expected(filled);
  Ruling ruling = ruling_on(plan, call);
  if (ruling.fault.empty() && ruling.needs_second_poison) {
    for (ProbeArray& array : call.views) array.has_second_poison = array.format.fraction_bits == 0;
    ruling = ruling_on(plan, call);
  }
  if (ruling.fault.empty()) return {};
  filler_.fill(filled);
  return {.status = TrialStatus::wrong_output,
          .detail = ruling.fault,
          .is_wrong_from_the_start = ruling.is_first_result};
}

}  // namespace vectune
