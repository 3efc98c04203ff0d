#include "tuner/worker/stopwatch.hpp"

#include <atomic>
#include <chrono>

#include "tuner/stats/timer_step.hpp"

namespace vectune {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr std::size_t most_graphs = 512;
constexpr std::chrono::nanoseconds gate_patience = 200ms;
constexpr int gate_attempts = 5;
constexpr auto warm_up_time = 200ms;
// Several steps of the coarsest timer.
constexpr unsigned most_dither_cycles = 8192;
constexpr int spans_to_find_step = 32;

}  // namespace

Stopwatch::Stopwatch(const Gpu& gpu, void* timers)
    : gpu_(gpu),
      neighbours_(gpu, timers),
      delay_(gpu.find_kernel(timers, "delay")),
      gate_(gpu.find_kernel(timers, "gate")),
      gate_open_(gpu.allocate_mapped(sizeof(unsigned))),
      start_(gpu.create_event()),
      stop_(gpu.create_event()) {}

void Stopwatch::warm_up() const {
  for (const auto end = steady_clock::now() + warm_up_time; steady_clock::now() < end;) {
    for (int i = 0; i < 100; ++i) neighbours_.enqueue(Prelude::overwrite_l2);
    gpu_.synchronize();
  }
}

double Stopwatch::find_step_us() {
  std::vector<double> spans_us(spans_to_find_step);
  for (double& span : spans_us) {
    const auto cycles = static_cast<unsigned>(dither_() % (2UL * most_dither_cycles));
    span = span_us([] {}, [&] { gpu_.launch({delay_}, cycles); });
  }
  return find_timer_step(spans_us);
}

double Stopwatch::span_us(const std::function<void()>& before, const std::function<void()>& timed) {
  const std::atomic_ref<unsigned> open(*static_cast<unsigned*>(gate_open_.get()));
  for (int attempt = 0; attempt < gate_attempts; ++attempt) {
    open = 0;
    const auto closed = steady_clock::now();
    gpu_.launch({gate_}, gate_open_.get(), static_cast<unsigned long long>(gate_patience.count()),
                static_cast<unsigned>(dither_() % most_dither_cycles));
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

double Stopwatch::time(const LoadedPlan& plan, const std::vector<Call>& copies,
                       const Sampling& sampling) {
  const auto call = [&](int turn) {
    neighbours_.enqueue(plan, copies[turn % sampling.copies], sampling);
  };
  const auto prelude = [&] { neighbours_.enqueue(sampling.prelude); };
  if (sampling.calls == 1) return span_us(prelude, [&] { call(0); });

  if (graphs_.size() > most_graphs) forget_graphs();
  Handle& graph = graphs_[{&plan, copies.front().arrays.back(), sampling}];
  if (!graph) {
    graph = gpu_.capture([&] {
      for (int turn = 0; turn < sampling.calls; ++turn) call(turn);
    });
  }
  // With a call ahead, the graph starts from the cache that this plan leaves, not another.
  const auto lead_in = [&] {
    prelude();
    call(sampling.copies - 1);
  };
  return span_us(lead_in, [&] { gpu_.replay(graph); }) / sampling.calls;
}

}  // namespace vectune
