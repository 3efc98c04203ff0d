#include "tuner/worker/stopwatch.hpp"

#include <atomic>
#include <chrono>

namespace vectune {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr std::size_t most_graphs = 512;
constexpr std::chrono::nanoseconds gate_patience = 200ms;
constexpr int gate_attempts = 5;
constexpr auto warm_up_time = 200ms;

}  // namespace

Stopwatch::Stopwatch(const Gpu& gpu, void* timers)
    : gpu_(gpu),
      flush_(gpu.find_kernel(timers, "overwrite_l2")),
      gate_(gpu.find_kernel(timers, "gate")),
      scratch_(gpu.allocate(flush_bytes(gpu.details().device))),
      gate_open_(gpu.allocate_mapped(sizeof(unsigned))),
      start_(gpu.create_event()),
      stop_(gpu.create_event()) {}

void Stopwatch::flush() const {
  constexpr unsigned block = 256;
  const auto vectors = static_cast<unsigned>(flush_bytes(gpu_.details().device) / 16);
  gpu_.launch({flush_, {vectors / (4 * block) + 1}, {block}}, scratch_.get(), vectors);
}

void Stopwatch::warm_up() const {
  for (const auto end = steady_clock::now() + warm_up_time; steady_clock::now() < end;) {
    for (int i = 0; i < 100; ++i) flush();
    gpu_.synchronize();
  }
}

const Handle& Stopwatch::graph_of(const LoadedPlan& plan, const Call& call, int calls) {
  if (graphs_.size() > most_graphs) forget_graphs();
  Handle& graph = graphs_[{&plan, call.arrays.back()}];
  if (!graph) {
    graph = gpu_.capture([&] {
      for (int i = 0; i < calls; ++i) plan.enqueue(call);
    });
  }
  return graph;
}

double Stopwatch::span_us(const std::function<void()>& before,
                          const std::function<void()>& timed) const {
  const std::atomic_ref<unsigned> open(*static_cast<unsigned*>(gate_open_.get()));
  for (int attempt = 0; attempt < gate_attempts; ++attempt) {
    open = 0;
    const auto closed = steady_clock::now();
    gpu_.launch({gate_}, gate_open_.get(), static_cast<unsigned long long>(gate_patience.count()));
    before();
    gpu_.record(start_);
    timed();
    gpu_.record(stop_);
    open = 1;
    const bool gate_held = steady_clock::now() - closed < gate_patience;
    gpu_.synchronize();
    if (gate_held) return gpu_.elapsed_us(start_, stop_);
  }
  throw run_failed(
      "launches cannot be queued ahead of the GPU, so their times would include the host's. Unset "
      "CUDA_LAUNCH_BLOCKING, leave any profiler, or relieve the host");
}

double Stopwatch::time(const LoadedPlan& plan, const Call& call, Sampling sampling) {
  const auto once = [&] { plan.enqueue(call); };
  // With the same call ahead, a sample starts from the cache that this plan leaves, not another.
  const auto prelude = [&] { sampling.prelude == Prelude::overwrite_l2 ? flush() : once(); };
  if (sampling.calls == 1) return span_us(prelude, once);
  const Handle& graph = graph_of(plan, call, sampling.calls);
  return span_us(prelude, [&] { gpu_.replay(graph); }) / sampling.calls;
}

}  // namespace vectune
