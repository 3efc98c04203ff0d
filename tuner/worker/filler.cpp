#include "tuner/worker/filler.hpp"

#include "tuner/check/judge.hpp"

namespace vectune {
namespace {

constexpr std::size_t most_cases = 4;
constexpr std::size_t arrays_in_probe = std::extent_v<decltype(Probe::arrays)>;

bool any_array(const ProbeArray&) { return true; }
bool is_changed(const ProbeArray& array) { return array.written || !array.read; }
bool is_updated(const ProbeArray& array) { return array.written && array.read; }

}  // namespace

Filler::Memory::Memory(const Gpu& gpu)
    : tallies(gpu.allocate(std::max(most_cases * sizeof(Tally), sizeof(Gauge)))) {}

Filler::Filler(const Gpu& gpu, void* probes, const WorkOrder& order, Memory& memory)
    : gpu_(gpu),
      fill_(gpu.find_kernel(probes, order.by_rows        ? "fill_row_arrays"
                                    : order.by_tolerance ? "fill_own_arrays"
                                                         : "fill_arrays")),
      cases_(order.cases) {
  if (cases_.size() == 1) return;
  const std::vector<std::uint64_t> bytes = cases_[1].array_bytes();
  if (!memory.arrays || !memory.arrays->holds(bytes)) memory.arrays.emplace(gpu, bytes);
  for (std::size_t i = 1; i < cases_.size(); ++i)
    small_calls_.push_back(memory.arrays->call(cases_, i));
}

Launch Filler::over(Kernel kernel, const Probe& probe) const {
  constexpr unsigned block = 256;
  long long longest = 0;
  for (const ProbeArray& array : probe.arrays)
    longest = std::max(longest, array.elements + array.unused);
  const std::uint64_t needed = (longest + 2 * guard_elements + block - 1) / block;
  const std::uint64_t enough = std::uint64_t{32} * gpu_.details().device.model.sm_count;
  return {kernel, {static_cast<unsigned>(std::min(needed, enough))}, {block}};
}

Probe Filler::probe_of(const Call& call, std::size_t first_array) const {
  Probe probe = cases_[call.check_case].formula;
  probe.count = static_cast<int>(std::min(call.views.size() - first_array, arrays_in_probe));
  std::copy_n(&call.views[first_array], probe.count, probe.arrays);
  return probe;
}

void Filler::fill(const Call& call, bool (*which)(const ProbeArray&)) const {
  if (std::ranges::none_of(call.views, which)) return;
  for (std::size_t first = 0; first < call.views.size(); first += arrays_in_probe) {
    const Probe probe = probe_of(call, first);
    unsigned mask = 0;
    for (int i = 0; i < probe.count; ++i) mask |= which(probe.arrays[i]) ? 1U << i : 0;
    gpu_.launch(over(fill_, probe), probe, mask);
  }
}

void Filler::fill(const Call& call) const { fill(call, any_array); }
void Filler::reset(const Call& call) const { fill(call, is_changed); }
void Filler::restore(const Call& call) const { fill(call, is_updated); }

void Filler::fill_with_noise(void* start, std::uint64_t bytes) const {
  const ProbeArray words{.start = start,
                         .elements = static_cast<long long>(bytes / sizeof(Word)),
                         .read = true,
                         .format = format_of(Dtype::f64),
                         .data = {.keep = ~Word{0}}};
  const Probe probe{.arrays = {words}, .count = 1};
  gpu_.launch(over(fill_, probe), probe, 1U);
}

std::vector<Call> Filler::all_calls(const Call& filled) const {
  std::vector<Call> calls = {filled};
  append(calls, small_calls_);
  return calls;
}

}  // namespace vectune
