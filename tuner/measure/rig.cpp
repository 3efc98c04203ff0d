#include "tuner/measure/rig.hpp"

#include <chrono>
#include <utility>

#include "tuner/measure/method.hpp"
#include "tuner/op/work.hpp"

namespace vectune {
namespace {

// The parent takes a long silence for a hang.
constexpr auto report_period = std::chrono::milliseconds(10);

}  // namespace

Rig::Rig(const Gpu& gpu, const std::string& timing_cubin)
    : gpu_(gpu),
      stopwatch_(gpu, gpu.load_module(timing_cubin)),
      pool_(gpu, allocations_per_heat),
      reference_pool_(gpu, 1),
      copy_pool_(gpu, 1),
      small_(gpu) {
  stopwatch_.warm_up();
}

void Rig::set_problem(const Problem& problem, const std::string& probes) {
  stopwatch_.forget_graphs();
  contenders_.clear();
  problem_ = problem;
  checker_.emplace(gpu_, modules_.at(probes), problem, small_);
  if (needs_reference(op_of(problem.workload))) reference_pool_.reserve(allocation_bytes(problem));
  pool_.reserve(allocation_bytes(problem));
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

Contender Rig::prepare(const Enrolment& enrolment) {
  if (enrolment.kind == Plan::Kind::copy) {
    const std::uint64_t bytes = bytes_moved(problem_) / 2;
    copy_pool_.reserve({bytes, bytes});
    const Arrays& spare = copy_pool_.next();
    checker_->fill_with_noise(spare.start(0), bytes);
    return {[this, &spare, bytes](const Operands&) {
              gpu_.copy(spare.start(1), spare.start(0), bytes);
            },
            1};
  }
  return (enrolment.kind == Plan::Kind::built_in ? built_in_contender : fixed_contender)(
      gpu_, modules_.at(enrolment.module), enrolment);
}

Verification Rig::verify(Plan::Kind kind, const Contender& contender) {
  if (kind == Plan::Kind::built_in) return checker_->check(contender, operands_);
  if (kind == Plan::Kind::own) return checker_->check_own(contender, operands_);
  if (kind == Plan::Kind::reference)
    return checker_->learn_from(contender, reference_pool_.next().operands(problem_));
  contender.enqueue(operands_);  // A first launch is slow.
  gpu_.synchronize();
  return {};
}

Verification Rig::check(const Enrolment& enrolment) {
  try {
    const Contender contender = prepare(enrolment);
    if (contender.blocks_per_sm == 0)
      return {TrialStatus::over_limit, "an SM cannot hold one block"};
    Verification verification = verify(enrolment.kind, contender);
    if (verification.status != TrialStatus::ok) return verification;
    verification.blocks_per_sm = contender.blocks_per_sm;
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
