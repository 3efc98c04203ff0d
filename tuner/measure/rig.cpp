#include "tuner/measure/rig.hpp"

#include <algorithm>

namespace vectune {

Rig::Rig(const Gpu& gpu, const std::string& probe_cubin)
    : gpu_(gpu), probes_(gpu.load_module(probe_cubin)), stopwatch_(gpu, probes_) {
  stopwatch_.warm_up();
}

void Rig::set_problem(const Problem& problem) {
  stopwatch_.forget_graphs();
  contenders_.clear();
  allocations_.clear();
  if (!checker_ || problem.workload.dtype != problem_.workload.dtype) {
    checker_.emplace(gpu_, probes_, problem.workload.dtype);
  }
  problem_ = problem;
  reallocate();
}

// Memory that is freed comes straight back, so earlier arrays are held while there is room.
void Rig::reallocate() {
  stopwatch_.forget_graphs();
  const int bytes = element_bytes(problem_.workload.dtype);
  const std::uint64_t footprint = Arrays::footprint(problem_.n, bytes);
  const std::uint64_t allowance = gpu_.details().device.memory_bytes / 8;
  while (allocations_.size() > 1 && allocations_.size() * footprint > allowance) {
    allocations_.pop_front();
  }
  try {
    allocations_.emplace_back(gpu_, problem_.n, bytes);
  } catch (const CudaError& error) {
    if (error.cause() != CudaError::Cause::out_of_memory || allocations_.empty()) throw;
    allocations_.clear();
    allocations_.emplace_back(gpu_, problem_.n, bytes);
  }
  checker_->fill(operands());
  gpu_.synchronize();
}

void Rig::load(const std::string& id, const std::string& cubin) {
  modules_[id] = gpu_.load_module(cubin);
}

Verification Rig::check(const Enrolment& enrolment) {
  const DeviceDetails& details = gpu_.details();
  Contender contender{.shape = enrolment.shape,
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
    if (const auto fault = checker_->find_fault(contender, operands())) {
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
  std::vector<const Contender*> part;
  for (std::size_t i = 0; i < order.size(); ++i) {
    part.push_back(&contenders_.at(order[i]));
    if (part.size() < stopwatch_.capacity(problem_) && i + 1 < order.size()) continue;
    report(stopwatch_.time(part, problem_, operands()));
    part.clear();
  }
}

}  // namespace vectune
