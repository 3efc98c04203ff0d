#include "tests/standin/stream.hpp"

#include <unistd.h>

#include <cmath>
#include <csignal>
#include <utility>

namespace standin {
namespace {

constexpr double launch_us = 2;
constexpr double flush_us = 100;
constexpr double bytes_per_us = 800'000;

/// "entry block n address-of-output"
std::string describe(const Call& call) {
  return call.entry + ' ' + std::to_string(call.block) + ' ' + std::to_string(call.n) + ' ' +
         std::to_string(reinterpret_cast<std::uintptr_t>(call.out[0]));
}

}  // namespace

/// All the rules that match, as one.
Rule Stream::rule_for(const Call& call) const {
  Rule sum;
  if (is_neighbour(call.entry)) return sum;
  for (const Rule& rule : script().rules) {
    if ((rule.block != 0 && rule.block != call.block) || (rule.n != 0 && rule.n != call.n))
      continue;
    if (!rule.unless_exists.empty() && access(rule.unless_exists.c_str(), F_OK) == 0) continue;
    if (call.entry.find(rule.entry) == std::string::npos ||
        (!rule.cache.empty() && rule.cache != cache_))
      continue;
    sum.factor *= rule.factor;
    if (!rule.fault.empty()) sum.fault = rule.fault;
    if (!rule.saves.empty()) sum.saves = rule.saves;
    if (!rule.writes.empty()) sum.writes = rule.writes;
  }
  return sum;
}

void Stream::gate(const unsigned* open) {
  gate_open_ = open;
  cache_ = "warm";
}

void Stream::flush(bool reads) {
  if (gate_open_ == nullptr) {
    usleep(100);  // The warm-up loop would else spin.
    return;
  }
  clock_us_ += flush_us;
  cache_ = reads ? "clean" : "cold";
  log_call(reads ? "read_l2" : "flush");
}

CUresult Stream::launch(const Call& call) {
  if (rule_for(call).fault == "refuse") return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
  if (capture_ != nullptr) {
    capture_->push_back(call);
  } else {
    log_call((gate_open_ != nullptr ? "launch " : "check ") + describe(call));
    execute(call);
  }
  return CUDA_SUCCESS;
}

Graph* Stream::end_capture() { return std::exchange(capture_, nullptr); }

void Stream::replay(const Graph& graph) {
  log_call("graph " + describe(graph.at(0)) + ' ' + std::to_string(graph.size()));
  for (const Call& call : graph) {
    if (script().logs_nodes) log_call("node " + describe(call));
  }
  if (cache_ == "clean") cache_ = is_neighbour(graph.back().entry) ? "fed" : "stream";
  for (const Call& call : graph) execute(call);
}

void Stream::execute(const Call& call) {
  const Rule rule = rule_for(call);
  const bool timed = gate_open_ != nullptr;
  const auto strikes = [&](const std::string& fault) {
    return rule.fault == fault || (timed && rule.fault == fault + "_timed");
  };
  if (strikes("die")) std::raise(SIGKILL);
  if (strikes("trap")) state_ = CUDA_ERROR_LAUNCH_FAILED;
  if (strikes("hang")) hangs_ = true;
  for (const Transfer& each : rule.saves) transfer(call, each, false);
  if (!timed) {
    for (const Transfer& each : rule.writes) transfer(call, each, true);
    if (rule.writes.empty()) run_call(call, rule.fault);
    return;
  }
  if (call.entry == "write_input" && call.bytes_moved > 0) ++*static_cast<char*>(call.out[0]);

  if (strikes("timer_zero")) timer_error_ = 0;
  if (strikes("timer_nan")) timer_error_ = std::nan("");
  if (strikes("timer_negative")) timer_error_ = -1;
  const double ideal_us = launch_us + static_cast<double>(call.bytes_moved) / bytes_per_us;
  const double slowdown = (clock_us_ < script().slow_start_us ? 1.3 : 1) / script().clock_share;
  const double noise = std::exp(script().noise * std::normal_distribution()(rng_));
  clock_us_ += ideal_us * rule.factor * slowdown * noise;
}

void Stream::record(Event& event) {
  log_call(gate_open_ != nullptr && *gate_open_ == 0 ? "event" : "ungated_event");
  const double step_us = script().timer_step_us;
  event = {step_us > 0 ? std::floor(clock_us_ / step_us) * step_us : clock_us_,
           std::exchange(timer_error_, 1)};
}

CUresult Stream::synchronize() {
  if (hangs_) {
    log_call("hang");
    for (;;) pause();
  }
  gate_open_ = nullptr;
  cache_.clear();
  return state_;
}

}  // namespace standin
