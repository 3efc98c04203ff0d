#include "tuner/check/cases.hpp"

#include <span>

#include "tuner/check/data.hpp"
#include "tuner/check/probe.hpp"

namespace vectune {
namespace {

constexpr std::uint64_t short_n = 1003;

}  // namespace

std::vector<std::uint64_t> CheckCase::array_bytes() const {
  return mapped(std::span(probe.arrays, probe.count), [](const ProbeArray& array) -> std::uint64_t {
    return array.elements * array.format.bytes;
  });
}

std::vector<CheckCase> check_cases(const Op& op, const Problem& problem, int calls) {
  const Dtype dtype = problem.workload.dtype;
  std::vector<Data> data = timing_data(op, dtype, calls);
  std::vector<CheckCase> cases;
  const auto add = [&](const char* name, std::uint64_t n) -> CheckCase& {
    Problem resized = n == problem.n ? problem : Problem{problem.workload, n};
    while (op.is_ragged(resized) && !op.is_ragged(problem)) ++resized.n;
    CheckCase added{name, {}, probe_of(op, resized, data)};
    for (int i = 0; i < added.probe.count; ++i) added.places.push_back(i);
    return cases.emplace_back(added);
  };
  add("the timed size", problem.n);
  if (op.check(dtype).by_tolerance) return cases;
  add("a ragged tail", ragged_n);
  add("less than a tile", short_n);
  if (op.operands.front().fill == Operand::Fill::summable) return cases;  // It has no other data.

  for (Data& each : data) each = hardest_data(op, dtype, each);
  auto& [name, places, probe] = add("special values", ragged_n);
  if (op.is_pointwise && !probe.arrays[0].written && !probe.arrays[probe.out[0]].read) {
    name = "in place";
    places[probe.out[0]] = 0;
    probe.arrays[0].written = true;
    probe.out[0] = 0;
  }
  return cases;
}

}  // namespace vectune
