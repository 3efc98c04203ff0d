#include "tuner/worker/rig.hpp"

#include <chrono>
#include <utility>

namespace vectune {
namespace {

// The parent takes a long silence for a hang.
constexpr auto report_period = std::chrono::milliseconds(10);

}  // namespace

Rig::Rig(const Gpu& gpu, const std::string& timing_cubin)
    : gpu_(gpu),
      stopwatch_(gpu, gpu.load_module(timing_cubin)),
      files_(gpu),
      pool_(gpu, allocations_per_heat),
      reference_pool_(gpu, 1),
      copy_pool_(gpu, 1),
      small_(gpu) {
  stopwatch_.warm_up();
  timer_step_us_ = stopwatch_.find_step_us();
}

int Rig::take(const WorkOrder& order) {
  stopwatch_.forget_graphs();
  plans_.clear();
  filled_.clear();
  order_ = order;
  files_.attach(order_.cases.front());
  void* const probes = modules_.at(order.probes.front());
  filler_.emplace(gpu_, probes, order_, small_);
  if (order.cases.size() > 1 && !order.by_rows)
    bounds_checker_.emplace(gpu_, probes, order_, *filler_, small_);
  if (order.by_tolerance)
    own_checker_.emplace(gpu_, probes, order_.cases.front(), *filler_, small_);
  const auto make_room_for_checks = [&] {
    if (order.by_rows)
      row_checker_.emplace(gpu_, probes, modules_.at(order.probes.back()), order_, *filler_, small_,
                           reference_pool_);
    if (order.has_reference) reference_pool_.reserve(order.cases.front().array_bytes());
  };
  try {
    make_room_for_checks();
  } catch (const CudaError& error) {
    if (error.cause() != CudaError::Cause::out_of_memory) throw;
    pool_.release();  // The last problem's arrays may fill the GPU.
    make_room_for_checks();
  }
  pool_.reserve(bytes_of_copies(order.cases.front().array_bytes(), order.copies));
  next_allocation();
  return static_cast<int>(pool_.size());
}

void Rig::next_allocation() {
  const Allocation& allocation = pool_.next();
  const bool is_new = filled_.insert(allocation.start(0)).second;
  copies_.resize(order_.copies);
  for (int copy = order_.copies; copy-- > 0;) {
    copies_[copy] = allocation.call(order_.cases, 0, copy);
    if (copy == 0 || is_new) filler_->fill(copies_[copy]);
  }
  is_produced_ = false;
  gpu_.synchronize();
}

void Rig::load(const std::string& id, const std::string& cubin) {
  modules_[id] = gpu_.load_module(cubin);
}

LoadedPlan Rig::prepare(const Enrolment& enrolment) {
  const std::uint64_t bytes = enrolment.copy_bytes;
  if (bytes == 0) return load_plan(gpu_, modules_.at(enrolment.module), enrolment);
  const std::vector<std::uint64_t> both = bytes_of_copies({bytes, bytes}, order_.copies);
  copy_pool_.reserve(both);
  const Allocation& spare = copy_pool_.next();
  filler_->fill_with_noise(spare.start(0), both.front());
  const auto enqueue = [this, &spare, bytes](const Call& call) {
    gpu_.copy(spare.start(1, bytes, call.copy), spare.start(0, bytes, call.copy), bytes);
  };
  return {enqueue, 1};
}

Verification Rig::verify(const Enrolment& enrolment, const LoadedPlan& plan) {
  const Plan::Checking checking = enrolment.checking;
  const Call& call = copies_.front();
  if (std::exchange(is_produced_, false)) filler_->fill(call);
  if (checking == Plan::Checking::bounds) return bounds_checker_->check(plan, call);
  if (checking == Plan::Checking::rows) return row_checker_->check(plan, call);
  const std::vector<std::uint64_t>& scratch = enrolment.scratch_elements;
  if (checking == Plan::Checking::tolerance)
    return own_checker_->check(plan, call.with_scratch(scratch));
  if (checking == Plan::Checking::reference) {
    const Call spare = reference_pool_.next().call(order_.cases, 0);
    return own_checker_->learn_from(plan, spare.with_scratch(scratch), call.with_scratch(scratch));
  }
  plan.enqueue(call);  // A first launch is slow.
  gpu_.synchronize();
  return {};
}

Verification Rig::check(const Enrolment& enrolment) {
  try {
    const LoadedPlan plan = prepare(enrolment);
    if (plan.blocks_per_sm == 0) return {TrialStatus::over_limit, "an SM cannot hold one block"};
    Verification verification = verify(enrolment, plan.with_symbols());
    if (verification.status != TrialStatus::ok) return verification;
    verification.blocks_per_sm = plan.blocks_per_sm;
    plans_[enrolment.id] = plan;
    return verification;
  } catch (const CudaError& error) {
    if (error.cause() == CudaError::Cause::other) throw;
    const bool refused = error.cause() == CudaError::Cause::refused;
    return {refused ? TrialStatus::over_limit : TrialStatus::out_of_memory, error.what()};
  }
}

void Rig::time(const std::vector<std::size_t>& ids, const Sampling& sampling,
               const std::function<void(const std::vector<double>&)>& report) {
  is_produced_ |= sampling.produced >= 0;
  std::vector<double> times_us;
  auto last_report = std::chrono::steady_clock::now();
  for (std::size_t i = 0; i < ids.size(); ++i) {
    for (int copy = 0; copy < sampling.copies; ++copy) filler_->restore(copies_[copy]);
    times_us.push_back(stopwatch_.time(plans_.at(ids[i]), copies_, sampling));
    const auto now = std::chrono::steady_clock::now();
    if (now - last_report < report_period && i + 1 < ids.size()) continue;
    report(std::exchange(times_us, {}));
    last_report = now;
  }
}

}  // namespace vectune
