#include "tuner/worker/bounds_checker.hpp"

#include "tuner/worker/tallies.hpp"

namespace vectune {

BoundsChecker::BoundsChecker(const Gpu& gpu, void* probes, const WorkOrder& order,
                             const Filler& filler, const Filler::Memory& memory)
    : gpu_(gpu),
      digest_(gpu.find_kernel(probes, "digest_arrays")),
      verify_(gpu.find_kernel(probes, "verify_arrays")),
      cases_(order.cases),
      filler_(filler),
      tallies_(static_cast<Tally*>(memory.tallies.get())) {}

std::vector<Tally> BoundsChecker::run(const LoadedPlan& plan, const std::vector<Call>& calls,
                                      bool verify) const {
  const auto examine = [&](std::size_t, const Probe& probe, Tally* tally) {
    gpu_.launch(filler_.over(digest_, probe), probe, tally);
    if (verify) gpu_.launch(filler_.over(verify_, probe), probe, tally);
  };
  return tally_calls(gpu_, filler_, plan, calls, tallies_, examine);
}

Verification BoundsChecker::judge(const LoadedPlan& plan, const std::vector<Call>& calls,
                                  const std::vector<Tally>& tallies, bool differed) const {
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    if (tallies[i].finding != 0)
      return wrong_at(gpu_, filler_, cases_[i], tallies[i].finding, plan, calls[i],
                      allowed_by_program);
  }
  if (differed && std::ranges::equal(tallies, trusted_, {}, &Tally::digest, &Tally::digest))
    return {TrialStatus::wrong_output, "its output differed between two runs"};
  return {};
}

Verification BoundsChecker::check(const LoadedPlan& plan, const Call& filled) {
  const Program& program = cases_.front().formula.program;
  const std::vector<Call> calls = filler_.all_calls(filled);
  const bool has_twin = !trusted_.empty() && !program.any_order;
  if (!has_twin ||
      !std::ranges::equal(run(plan, calls, false), trusted_, {}, &Tally::digest, &Tally::digest)) {
    if (has_twin) filler_.fill(filled);  // The plan may have changed an input.
    const std::vector<Tally> tallies = run(plan, calls, true);
    if (Verification found = judge(plan, calls, tallies, has_twin);
        found.status != TrialStatus::ok) {
      filler_.fill(filled);
      return found;
    }
    trusted_ = tallies;
  }
  return {.accuracy = accuracy_of(trusted_.front(), cases_.front().formula.n * program.outputs)};
}

}  // namespace vectune
