#include "tuner/worker/row_checker.hpp"

#include "tuner/op/numbers.hpp"
#include "tuner/worker/tallies.hpp"

namespace vectune {

#define __device__
#include "templates/probe/row_data.cuh"
#undef __device__

RowChecker::RowChecker(const Gpu& gpu, void* probes, void* tracer, const WorkOrder& order,
                       const Filler& filler, const Filler::Memory& memory, ArrayPool& pool)
    : gpu_(gpu),
      trace_(gpu.find_kernel(tracer, "trace_row_arrays")),
      compare_(gpu.find_kernel(probes, "compare_row_arrays")),
      cases_(order.cases),
      filler_(filler),
      tallies_(static_cast<Tally*>(memory.tallies.get())) {
  pool.reserve(mapped(cases_, [](const CheckCase& each) -> std::uint64_t {
    Probe probe = each.formula;
    std::ranges::copy(each.arrays, probe.arrays);
    return room_bytes(probe);
  }));
  const Allocation& allocation = pool.next();
  while (rooms_.size() < cases_.size()) rooms_.push_back(allocation.start(rooms_.size()));
}

void RowChecker::find_bounds(const Probe& probe, void* room, Tally* tally) const {
  gpu_.zero(room, room_bytes(probe));
  for (int end = 0; end <= probe.program.length; ++end) {
    if (end == probe.program.length || reduces(probe.program.code[end]))
      gpu_.launch(filler_.over(trace_, probe), probe, end, room, tally);
  }
}

Verification RowChecker::check(const LoadedPlan& plan, const Call& filled) {
  const std::vector<Call> calls = filler_.all_calls(filled);
  const auto examine = [&](std::size_t i, const Probe& probe, Tally* tally) {
    if (!accuracy_) find_bounds(probe, rooms_[i], tally);
    gpu_.launch(filler_.over(compare_, probe), probe, rooms_[i], tally);
  };
  const std::vector<Tally> tallies = tally_calls(gpu_, filler_, plan, calls, tallies_, examine);
  for (std::size_t i = 0; i < calls.size(); ++i) {
    if (tallies[i].finding == 0) continue;
    Verification found = wrong_at(gpu_, filler_, cases_[i], tallies[i].finding, plan, calls[i],
                                  [&](const Probe& probe, int output, long long element) {
                                    return allowed_by_room(gpu_, rooms_[i], probe, output, element);
                                  });
    filler_.fill(filled);
    return found;
  }
  if (!accuracy_ && tallies.front().bounded == 0) {
    throw bad_input(
        "the check cannot tell right from wrong: rounding may change every result of this "
        "expression without limit, as when it divides by a sum that cancels");
  }
  if (!accuracy_) accuracy_ = accuracy_of(tallies.front(), tallies.front().bounded);
  return {.accuracy = *accuracy_};
}

}  // namespace vectune
