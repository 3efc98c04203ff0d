#include "tuner/measure/stopwatch.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>

#include "tuner/measure/method.hpp"

namespace vectune {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

// With more samples than this queued, an H100 adds about 0.7 us of jitter to each of the earlier.
constexpr std::size_t most_samples = 4;
constexpr std::size_t most_graphs = 512;
// The parent hears from the worker between calls, and takes a long silence for a hang.
constexpr double longest_call_us = 20'000;
constexpr std::chrono::nanoseconds gate_patience = 200ms;
constexpr int gate_attempts = 5;
constexpr auto warm_up_time = 200ms;

}  // namespace

Stopwatch::Stopwatch(const Gpu& gpu, void* probes)
    : gpu_(gpu),
      flush_(gpu.find_kernel(probes, "overwrite_l2")),
      gate_(gpu.find_kernel(probes, "gate")),
      scratch_(gpu.allocate(flush_bytes(gpu.details().device))),
      gate_open_(gpu.allocate_mapped(sizeof(unsigned))) {
  while (events_.size() < 2 * most_samples) events_.push_back(gpu.create_event());
}

void Stopwatch::flush() const {
  constexpr unsigned block = 256;
  const auto vectors = static_cast<unsigned>(flush_bytes(gpu_.details().device) / 16);
  gpu_.launch({flush_, vectors / (4 * block) + 1, block}, scratch_.get(), vectors);
}

void Stopwatch::warm_up() const {
  for (const auto end = steady_clock::now() + warm_up_time; steady_clock::now() < end;) {
    for (int i = 0; i < 100; ++i) flush();
    gpu_.synchronize();
  }
}

std::size_t Stopwatch::capacity(const Problem& problem) const {
  const double sample_us = expected_sample_us(problem, gpu_.details().device);
  return std::min(most_samples, static_cast<std::size_t>(longest_call_us / sample_us) + 1);
}

void Stopwatch::enqueue_sample(const LoadedKernel& contender, Cache cache, const Operands& operands,
                               std::size_t slot) const {
  // A warm sample starts from the cache that this config leaves, not the one before it.
  cache == Cache::cold ? flush() : contender.enqueue(gpu_, operands);
  gpu_.record(events_[2 * slot]);
  cache == Cache::cold ? contender.enqueue(gpu_, operands)
                       : gpu_.replay(graphs_.at({&contender, operands.c}));
  gpu_.record(events_[2 * slot + 1]);
}

std::vector<double> Stopwatch::time(std::span<const LoadedKernel* const> order,
                                    const Problem& problem, const Operands& operands) {
  const Cache cache = problem.workload.cache;
  const int launches = launches_per_sample(problem);
  if (graphs_.size() > most_graphs) forget_graphs();
  for (const LoadedKernel* contender : order) {
    if (cache == Cache::cold || graphs_.contains({contender, operands.c})) continue;
    graphs_[{contender, operands.c}] = gpu_.capture([&] {
      for (int i = 0; i < launches; ++i) contender->enqueue(gpu_, operands);
    });
  }

  const std::atomic_ref<unsigned> open(*static_cast<unsigned*>(gate_open_.get()));
  for (int attempt = 0; attempt < gate_attempts; ++attempt) {
    open = 0;
    const auto start = steady_clock::now();
    gpu_.launch({gate_}, gate_open_.get(), static_cast<unsigned long long>(gate_patience.count()));
    for (std::size_t i = 0; i < order.size(); ++i) enqueue_sample(*order[i], cache, operands, i);
    const bool gate_held = steady_clock::now() - start < gate_patience;
    open = 1;
    gpu_.synchronize();
    if (!gate_held) continue;

    std::vector<double> times_us(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) {
      times_us[i] = gpu_.elapsed_us(events_[2 * i], events_[2 * i + 1]) / launches;
    }
    return times_us;
  }
  throw run_failed(
      "launches cannot be queued ahead of the GPU, so their times would include the host's. Unset "
      "CUDA_LAUNCH_BLOCKING, leave any profiler, or relieve the host");
}

}  // namespace vectune
