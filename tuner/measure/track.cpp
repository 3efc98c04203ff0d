#include "tuner/measure/track.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tuner/check/probe.hpp"
#include "tuner/measure/method.hpp"

namespace vectune {
namespace {

constexpr int race_attempts = 4;
constexpr int timer_attempts = 3;

bool is_valid_time(double time_us) { return std::isfinite(time_us) && time_us >= 1e-4; }

std::string key_of(const Entrant& entrant) {
  return (entrant.plan ? "*" : "") + to_string(entrant.config);
}

/// Indices into `counts`, in rounds. A round has each index that is still owed a sample once, in a
/// new order, so that drift and the config before fall on all alike.
std::vector<std::size_t> interleave(const std::vector<int>& counts, Rng& rng) {
  std::vector<std::size_t> turns;
  for (int round = 0;; ++round) {
    const auto start = std::ssize(turns);
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] > round) turns.push_back(i);
    }
    if (std::ssize(turns) == start) return turns;
    std::shuffle(turns.begin() + start, turns.end(), rng);
  }
}

}  // namespace

Track::Track(const Templates& templates, const TrackOptions& options)
    : options_(options),
      worker_(std::make_unique<Worker>(options.device_index)),
      device_(worker_->details().device),
      builder_(device_.model.arch, worker_->details().cuda_version, options.cache_folder),
      rng_(options.seed) {
  if (options.builds_anew) builder_.compiler().distrust_cache();
  timers_ = builder_.build_whole({templates.amalgamate({"timing.cuh"})}).front();
  worker_->install_timers(*timers_);
}

Worker& Track::worker() {
  if (!worker_) {
    worker_ = std::make_unique<Worker>(options_.device_index);
    worker_->install_timers(*timers_);
    install_problem();
  }
  return *worker_;
}

void Track::install_problem() {
  worker_->load(probes_);
  worker_->take(order_);
  timer_step_us_ = worker_->timer_step_us();
  if (!reference_) return;
  try {
    if (!reference_->failed()) {
      worker_->load({reference_->module});
      worker_->check({enrolment_of(*reference_)}, patience(),
                     [&](const Verification& verification) { reference_->state = verification; });
    }
  } catch (const WorkerLost& lost) {
    reference_->state = {lost.status(), lost.what()};
  }
  if (reference_->failed()) {
    throw bad_input(fmt::format("the reference of {} cannot be used: {}: {}",
                                describe(op_->title, problem_), name_of(reference_->state.status),
                                reference_->state.detail));
  }
}

void Track::discard_worker() {
  worker_.reset();
  for (auto& [name, candidate] : candidates_) candidate.enrolled = false;
}

Clock::duration Track::patience() const {
  // A poor config is some times slower than a good one, and a check costs several launches. The
  // reference is in f64, of which some GPUs do little.
  constexpr double reference_us_per_node = 1e-3;
  const auto reductions =
      std::ranges::count_if(op_->formula.nodes, is_reduction, &Formula::Node::operation);
  const std::size_t nodes = problem_.n * op_->formula.nodes.size() * (1 + reductions);
  const std::chrono::duration<double, std::micro> explained(
      100 * expected_sample_us() + reference_us_per_node * static_cast<double>(nodes));
  return options_.timeout + std::chrono::duration_cast<Clock::duration>(explained);
}

void Track::set_problem(const Op& op, const Problem& problem, bool any_plans,
                        std::span<const Cache> more_states) {
  const Dtype dtype = problem.workload.dtype;
  op_ = &op;
  problem_ = problem;
  builder_.set_op(op.preamble(dtype),
                  op.plan(problem, op.default_config(), device_.model.sm_count).unit);
  candidates_.clear();
  usual_call_us_ = fastest_call_us_ = 0;
  const bool by_tolerance = any_plans || op.check(dtype).by_tolerance;
  const bool by_rows = op.check(dtype).by_rows;
  probes_ = builder_.build_whole(probe_sources(op, dtype, by_tolerance));
  reference_.reset();
  if (const std::optional<Plan> plan = op.reference(problem, device_.model.sm_count)) {
    reference_ = candidate_for({}, *plan);
    if (!reference_->failed()) compile({&*reference_}, {{&reference_->plan}});
  }
  use_state(problem.workload.cache);
  int calls = calls_in_a_row(sampling_);
  int copies = sampling_.copies;
  for (const Cache cache : more_states) {
    const Sampling other = sampling_of(op, problem.in_state(cache), device_);
    calls = std::max(calls, calls_in_a_row(other));
    copies = std::max(copies, other.copies);
  }
  order_ = {check_cases(op, problem, calls, device_.model.sm_count),
            mapped(probes_, [](const ModulePtr& module) { return module->id; }),
            reference_.has_value(),
            copies,
            by_tolerance,
            by_rows};
  if (worker_) install_problem();
  worker();
  warnings_.clear();
  if (op.check(dtype).by_tolerance)
    warnings_ = check_warnings(op, problem, worker_->doubts(patience()));
}

void Track::use_state(Cache cache) {
  problem_.workload.cache = cache;
  sampling_ = shortened(sampling_of(*op_, problem_, device_), usual_call_us_);
}

void Track::learn_pace() {
  race({{op_->default_config(), 2}});
  use_state(problem_.workload.cache);
}

double Track::expected_sample_us() const {
  const double by_bytes = vectune::expected_sample_us(*op_, problem_, device_);
  // The default config is one of about eight finalists.
  const double call_us =
      std::lerp(fastest_call_us_, std::max(usual_call_us_, fastest_call_us_), 1.0 / 8);
  const double measured = call_us * (sampling_.calls == 1 ? 1 : sampling_.calls + 1);
  return measured > 1.5 * by_bytes ? measured : by_bytes;
}

void Track::note_time(const Trial& trial) {
  const double time_us = std::ranges::min(trial.samples_us);
  if (usual_call_us_ == 0 && trial.config == op_->default_config()) usual_call_us_ = time_us;
  if (fastest_call_us_ == 0 || time_us < fastest_call_us_) fastest_call_us_ = time_us;
}

const Verification& Track::verification(const Entrant& entrant) const {
  return candidates_.at(key_of(entrant)).state;
}

Enrolment Track::enrolment_of(const Candidate& candidate) const {
  const Plan& plan = candidate.plan;
  Enrolment enrolment{candidate.id,  candidate.module ? candidate.module->id : "",
                      plan.checking, {plan.launches},
                      plan.main,     plan.copy_bytes,
                      plan.symbols,  plan.scratch_elements};
  const bool has_small_cases =
      plan.checking == Plan::Checking::bounds || plan.checking == Plan::Checking::rows;
  for (std::size_t i = 1; has_small_cases && i < order_.cases.size(); ++i) {
    // The code that is timed, launched for another size.
    const Problem small = problem_at(problem_.workload, order_.cases[i].shape);
    auto& launches = enrolment.launches.emplace_back(
        op_->plan(small, candidate.config, device_.model.sm_count).launches);
    for (std::size_t k = 0; k < launches.size(); ++k) launches[k].entry = plan.launches.at(k).entry;
  }
  return enrolment;
}

void Track::compile(const std::vector<Candidate*>& fresh,
                    const std::vector<Builder::Order>& orders) {
  const std::vector<Builder::Product> products = builder_.build(orders, deadline_);
  for (std::size_t i = 0; i < fresh.size(); ++i) {
    Candidate& candidate = *fresh[i];
    const Builder::Product& built = products[i];
    candidate.module = built.module;
    candidate.is_draft = built.is_draft;
    if (!built.error.empty())
      candidate.state = {built.timed_out ? TrialStatus::timed_out : TrialStatus::compile_error,
                         built.error};
    const std::size_t kernels = candidate.plan.unit.kernels.size();
    for (std::size_t k = 0; k < built.entries.size(); ++k)
      (k < kernels ? candidate.plan.launches[k].entry : candidate.plan.symbols[k - kernels].name) =
          built.entries[k];
  }
}

Track::Candidate Track::candidate_for(const Config& config, const Plan& plan) {
  const TrialStatus status = plan.objection.empty() ? TrialStatus::ok : TrialStatus::over_limit;
  return {.id = ++last_id_, .config = config, .plan = plan, .state = {status, plan.objection}};
}

std::vector<Track::Candidate*> Track::build(const std::vector<Entrant>& entrants) {
  std::vector<Candidate*> field;
  std::vector<Candidate*> fresh;
  std::vector<Builder::Order> orders;
  for (const Entrant& entrant : entrants) {
    Candidate& candidate = *field.emplace_back(&candidates_[key_of(entrant)]);
    const bool serves = (candidate.is_built() || candidate.failed()) &&
                        (!candidate.is_draft || entrant.is_for_search);
    if (serves || contains(fresh, &candidate)) continue;
    candidate = candidate_for(
        entrant.config,
        entrant.plan ? *entrant.plan : op_->plan(problem_, entrant.config, device_.model.sm_count));
    if (candidate.is_built() || candidate.failed()) continue;
    fresh.push_back(&candidate);
    orders.push_back({&candidate.plan, entrant.is_for_search});
  }
  compile(fresh, orders);
  return field;
}

/// Has the worker check the candidates one at a time, which shows whose fault a crash is.
void Track::enrol(const std::vector<Candidate*>& field) {
  for (bool late = false;;) {
    std::vector<Candidate*> waiting;
    std::vector<Enrolment> enrolments;
    std::vector<ModulePtr> modules;
    for (Candidate* candidate : field) {
      const bool has_passed = candidate->state.blocks_per_sm > 0;
      if (candidate->failed() || candidate->enrolled || !candidate->is_built() ||
          (late && !has_passed))
        continue;
      waiting.push_back(candidate);
      enrolments.push_back(enrolment_of(*candidate));
      if (candidate->module) modules.push_back(candidate->module);
    }
    if (waiting.empty()) return;

    worker().load(modules);
    auto next = waiting.begin();
    try {
      worker().check(enrolments, patience(), [&](const Verification& verification) {
        (*next)->state = verification;
        (*next++)->enrolled = true;
      });
    } catch (const WorkerLost& lost) {
      (*next)->state = {lost.status(), lost.what()};
      discard_worker();
      late = deadline_ && Clock::now() > *deadline_;
    }
  }
}

/// Takes a sample again if the timer gave nonsense for it.
std::vector<double> Track::time_validly(const std::vector<std::size_t>& turns) {
  std::vector<double> times_us(turns.size());
  for (int attempt = 0; attempt < timer_attempts; ++attempt) {
    std::vector<std::size_t> owed;
    for (std::size_t i = 0; i < turns.size(); ++i) {
      if (!is_valid_time(times_us[i])) owed.push_back(turns[i]);
    }
    if (owed.empty()) break;
    const std::vector<double> taken = worker().time(owed, sampling_, patience());
    auto next = taken.begin();
    for (double& time_us : times_us) {
      if (!is_valid_time(time_us)) time_us = *next++;
    }
  }
  return times_us;
}

Track::Samples Track::sample(const std::vector<Candidate*>& field,
                             const std::vector<Entrant>& entrants, int allocations) {
  std::vector<int> counts(field.size());
  for (std::size_t i = 0; i < field.size(); ++i) {
    if (field[i]->enrolled && !field[i]->failed()) counts[i] = entrants[i].samples;
  }
  Samples samples(field.size());
  for (int allocation = 0; allocation < allocations; ++allocation) {
    const std::vector<std::size_t> turns = interleave(counts, rng_);
    if (turns.empty()) break;
    if (allocations > 1) worker().next_allocation();
    const auto times_us = time_validly(mapped(turns, [&](auto i) { return field[i]->id; }));
    for (std::size_t i = 0; i < turns.size(); ++i) {
      // Far below the timer's step, and short to store.
      samples[turns[i]].push_back(std::round(times_us[i] * 1e4) / 1e4);
    }
  }
  return samples;
}

/// A config can pass its check and fail later, among others. Timed alone, it shows itself.
void Track::find_culprits(const std::vector<Candidate*>& field,
                          const std::vector<Entrant>& entrants) {
  for (std::size_t i = 0; i < field.size(); ++i) {
    enrol({field[i]});
    if (field[i]->failed() || !field[i]->is_built()) continue;
    try {
      worker().time(std::vector(entrants[i].samples, field[i]->id), sampling_, patience());
    } catch (const WorkerLost& lost) {
      field[i]->state = {lost.status(), lost.what()};
      discard_worker();
    }
  }
}

std::vector<Trial> Track::race(const std::vector<Entrant>& entrants, int allocations) {
  const std::vector<Candidate*> field = build(entrants);
  Samples samples;
  for (int attempt = 1;; ++attempt) {
    enrol(field);
    try {
      samples = sample(field, entrants, allocations);
      break;
    } catch (const WorkerLost& lost) {
      if (attempt == race_attempts) {
        throw run_failed(std::string("the GPU keeps failing while configs are timed (") +
                         lost.what() + "). Check its health in nvidia-smi");
      }
      discard_worker();
      find_culprits(field, entrants);
    }
  }

  std::vector<Trial> trials;
  for (std::size_t i = 0; i < field.size(); ++i) {
    Verification& state = field[i]->state;
    if (!std::all_of(samples[i].begin(), samples[i].end(), is_valid_time)) {
      state = {TrialStatus::bad_timer, "the timer gave zero, a negative time or NaN"};
    }
    if (field[i]->failed()) {
      trials.push_back({entrants[i].config, state.status, state.detail, {}});
    } else if (!samples[i].empty()) {
      trials.push_back({entrants[i].config, TrialStatus::ok, "", std::move(samples[i])});
      if (!entrants[i].plan) note_time(trials.back());
    }
  }
  return trials;
}

}  // namespace vectune
