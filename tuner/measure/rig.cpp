#include "tuner/measure/rig.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace vectune {
namespace {

// The parent takes a long silence for a hang.
constexpr auto report_period = std::chrono::milliseconds(10);

}  // namespace

Rig::Rig(const Gpu& gpu, const std::string& timing_cubin)
    : gpu_(gpu), stopwatch_(gpu, gpu.load_module(timing_cubin)), pool_(gpu), small_(gpu) {
  stopwatch_.warm_up();
}

void Rig::set_problem(const Problem& problem, const std::string& probes) {
  stopwatch_.forget_graphs();
  contenders_.clear();
  problem_ = problem;
  checker_.emplace(gpu_, modules_.at(probes), problem, small_);
  pool_.reserve(problem);
  next_allocation();
}

void Rig::next_allocation() {
  operands_ = pool_.next().operands(problem_);
  checker_->fill(operands_);
  gpu_.synchronize();
}

void Rig::load(const std::string& id, const std::string& cubin) {
  modules_[id] = gpu_.load_module(cubin);
}

Contender Rig::prepare(const Enrolment& enrolment) const {
  const DeviceDetails& details = gpu_.details();
  Contender contender;
  for (const PlannedLaunch& planned : enrolment.launches) {
    const Kernel kernel = gpu_.find_kernel(modules_.at(enrolment.module), planned.entry);
    const unsigned shared =
        shared_bytes(planned.shape, details.shared_per_sm, details.shared_reserved_per_block);
    contender.kernels.push_back(
        {kernel, planned, shared, gpu_.blocks_per_sm(kernel, planned.shape.block, shared)});
  }
  return contender;
}

Verification Rig::check(const Enrolment& enrolment) {
  try {
    const Contender contender = prepare(enrolment);
    if (std::ranges::count(contender.kernels, 0, &LoadedKernel::blocks_per_sm) > 0)
      return {TrialStatus::over_limit, "an SM cannot hold one block"};
    Verification verification = checker_->check(contender, operands_);
    if (verification.status != TrialStatus::ok) return verification;
    verification.blocks_per_sm = contender.kernels[enrolment.main].blocks_per_sm;
    contenders_[enrolment.id] = contender;
    return verification;
  } catch (const CudaError& error) {
    if (error.cause() == CudaError::Cause::other) throw;
    const bool refused = error.cause() == CudaError::Cause::refused;
    return {refused ? TrialStatus::over_limit : TrialStatus::out_of_memory, error.what()};
  }
}

void Rig::time(const std::vector<std::size_t>& order,
               const std::function<void(const std::vector<double>&)>& report) {
  std::vector<double> times_us;
  auto last_report = std::chrono::steady_clock::now();
  for (std::size_t i = 0; i < order.size(); ++i) {
    checker_->restore(operands_);
    times_us.push_back(stopwatch_.time(contenders_.at(order[i]), problem_, operands_));
    const auto now = std::chrono::steady_clock::now();
    if (now - last_report < report_period && i + 1 < order.size()) continue;
    report(std::exchange(times_us, {}));
    last_report = now;
  }
}

}  // namespace vectune
