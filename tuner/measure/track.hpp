#pragma once

#include "tuner/measure/builder.hpp"
#include "tuner/measure/worker.hpp"
#include "tuner/space/space.hpp"

namespace vectune {

struct TrackOptions {
  int device_index = 0;
  std::filesystem::path cache_folder;
  Clock::duration timeout{};  ///< For one config, on top of the time that its size explains.
  std::uint64_t seed = 0;
  bool builds_anew = false;  ///< A user's kernels, whatever the cache holds.
  int idle_processes = 0;    ///< Others on the GPU that are known to run nothing.
};

struct Entrant {
  Config config;
  int samples = 0;  ///< On each allocation.
  /// For one that is no config of the problem's op. `config` then only has to name it. It is not
  /// checked by bounds.
  std::optional<Plan> plan;
  bool is_for_search = false;  ///< See `Builder::Order`. One that is left out gets no trial.
};

/// Where configs race. It compiles and checks each, times them interleaved, and turns whatever goes
/// wrong with a config into that config's trial.
class Track {
 public:
  Track(const Templates& templates, const TrackOptions& options);

  const Device& device() const { return device_; }
  Compiler& compiler() { return builder_.compiler(); }

  /// Throws `NoRoom` if it does not fit, and bad input if its reference fails. The op must outlive
  /// its races. With `any_plans`, entrants' plans may be checked by tolerance though the op's are
  /// not.
  void set_problem(const Op& op, const Problem& problem, bool any_plans = false,
                   std::span<const Cache> more_states = {});
  /// The problem's own, or one of `more_states`, for the races from now on.
  void use_state(Cache cache);
  /// Times the default config, unrecorded, and shortens the samples if its calls are slow.
  void learn_pace();

  /// What the check of the problem cannot see.
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Of a finalist: from its bytes, unless the races so far show that those do not bound it.
  double expected_sample_us() const;
  /// What a sample is a multiple of: the timer's step, shared among the sample's calls.
  double timer_step_us() const { return timer_step_us_ / sampling_.calls; }

  /// After this moment a lost worker ends the admission of configs, so that hangs cannot run a
  /// race far past its budget. Configs left out get no trial.
  void set_deadline(std::optional<Clock::time_point> deadline) { deadline_ = deadline; }

  /// Trials in the order of the entrants. Sample i of each was taken in the same shuffled round.
  /// With more than one allocation, each equal part of the samples has other arrays.
  std::vector<Trial> race(const std::vector<Entrant>& entrants, int allocations = 1);

  /// Of one that has raced on this problem.
  const Verification& verification(const Entrant& entrant) const;

  int allocations() { return worker().allocations(); }
  void next_allocation() { worker().next_allocation(); }
  Health health() {
    Health seen = worker().health();
    seen.other_processes = std::max(seen.other_processes - options_.idle_processes, 0);
    return seen;
  }

 private:
  struct Candidate {
    std::size_t id = 0;
    Config config;
    Plan plan;
    ModulePtr module;
    Verification state;
    bool is_draft = false;
    bool enrolled = false;  ///< The running worker has checked it.

    bool is_built() const { return module || plan.copy_bytes != 0; }
    bool failed() const { return state.status != TrialStatus::ok; }
  };
  using Samples = std::vector<std::vector<double>>;

  Worker& worker();
  void install_problem();
  void discard_worker();
  Clock::duration patience() const;
  Enrolment enrolment_of(const Candidate& candidate) const;

  Candidate candidate_for(const Config& config, const Plan& plan);
  void compile(const std::vector<Candidate*>& fresh, const std::vector<Builder::Order>& orders);
  std::vector<Candidate*> build(const std::vector<Entrant>& entrants);
  void enrol(const std::vector<Candidate*>& field);
  Samples sample(const std::vector<Candidate*>& field, const std::vector<Entrant>& entrants,
                 int allocations);
  std::vector<double> time_validly(const std::vector<std::size_t>& turns);
  void note_time(const Trial& trial);
  void find_culprits(const std::vector<Candidate*>& field, const std::vector<Entrant>& entrants);

  TrackOptions options_;
  std::unique_ptr<Worker> worker_;
  Device device_;
  Builder builder_;
  ModulePtr timers_;
  std::vector<ModulePtr> probes_;
  Rng rng_;
  const Op* op_ = nullptr;
  Problem problem_;
  WorkOrder order_;
  std::vector<std::string> warnings_;
  Sampling sampling_;
  double timer_step_us_ = 0;
  std::size_t last_id_ = 0;
  double usual_call_us_ = 0;  // The default config's first time on this problem, or 0.
  double fastest_call_us_ = 0;
  std::optional<Clock::time_point> deadline_;
  std::optional<Candidate> reference_;
  std::map<std::string, Candidate> candidates_;
};

}  // namespace vectune
