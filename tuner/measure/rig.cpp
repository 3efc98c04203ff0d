#include "tuner/measure/rig.hpp"

#include <chrono>
#include <utility>

namespace vectune {
namespace {

// The parent takes a long silence for a hang.
constexpr auto report_period = std::chrono::milliseconds(10);

}  // namespace

Rig::Rig(const Gpu& gpu, const std::string& probe_cubin)
    : gpu_(gpu), probes_(gpu.load_module(probe_cubin)), stopwatch_(gpu, probes_), pool_(gpu) {
  stopwatch_.warm_up();
}

void Rig::set_problem(const Problem& problem) {
  stopwatch_.forget_graphs();
  contenders_.clear();
  if (!checker_ || problem.workload.dtype != problem_.workload.dtype) {
    checker_.emplace(gpu_, probes_, problem.workload.dtype);
  }
  problem_ = problem;
  pool_.reserve(problem.n * element_bytes(problem.workload.dtype));
  next_allocation();
}

void Rig::next_allocation() {
  operands_ = pool_.next().operands(problem_.n);
  checker_->fill(operands_);
  gpu_.synchronize();
}

void Rig::load(const std::string& id, const std::string& cubin) {
  modules_[id] = gpu_.load_module(cubin);
}

Verification Rig::check(const Enrolment& enrolment) {
  const DeviceDetails& details = gpu_.details();
  LoadedKernel contender{.shape = enrolment.shape,
                         .dependent = enrolment.dependent,
                         .shared_bytes = shared_bytes(enrolment.shape, details.shared_per_sm,
                                                      details.shared_reserved_per_block),
                         .element_bytes = element_bytes(problem_.workload.dtype)};
  try {
    contender.kernel = gpu_.find_kernel(modules_.at(enrolment.module), enrolment.entry);
    const int blocks =
        gpu_.blocks_per_sm(contender.kernel, contender.shape.block, contender.shared_bytes);
    if (blocks == 0) return {TrialStatus::over_limit, "an SM cannot hold one block"};
    contender.blocks_per_wave = blocks * details.device.model.sm_count;
    if (const auto fault = checker_->find_fault(contender, operands_)) {
      return {TrialStatus::wrong_output, *fault};
    }
    contenders_[enrolment.id] = contender;
    return {TrialStatus::ok, "", blocks};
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
    times_us.push_back(stopwatch_.time(contenders_.at(order[i]), problem_, operands_));
    const auto now = std::chrono::steady_clock::now();
    if (now - last_report < report_period && i + 1 < order.size()) continue;
    report(std::exchange(times_us, {}));
    last_report = now;
  }
}

}  // namespace vectune
