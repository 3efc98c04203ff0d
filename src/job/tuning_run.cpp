#include "src/job/tuning_run.hpp"

#include <utility>

#include "tuner/measure/method.hpp"

namespace vectune {

TuningRun::TuningRun(const Kernels& kernels, Track& track, Store& store, const Catalog& catalog,
                     Observer observer)
    : kernels_(kernels),
      track_(track),
      store_(store),
      catalog_(catalog),
      observer_(std::move(observer)),
      run_{random_id(),           utc_now(),     track.device(),
           track.compiler_name(), timing_method, VECTUNE_VERSION} {}

Course TuningRun::open(const Problem& problem, std::optional<Clock::time_point> deadline) {
  track_.set_deadline(deadline);
  track_.set_problem(problem);
  const auto record = [this, problem](Race race) { commit(problem, std::move(race)); };
  return {track_, problem, record, deadline};
}

void TuningRun::restart(const std::vector<Problem>& problems) {
  store_.atomically([&] {
    for (const Problem& problem : problems) commit(problem, {.kind = RaceKind::restart});
  });
}

void TuningRun::commit(const Problem& problem, Race race) {
  if (races_ == 0) store_.add(run_);
  race.run_id = run_.id;
  race.sequence = races_++;
  race.date = utc_now();
  race.problem = problem;
  race.source = source_fingerprint(kernels_.templates, problem.workload);
  store_.add(race);
  for (const std::string& warning : race.warnings) observer_.warn(warning);
}

std::vector<Race> TuningRun::earlier_races(const Problem& problem) const {
  return store_.reusable(run_, problem, source_fingerprint(kernels_.templates, problem.workload));
}

std::vector<Winner> TuningRun::winners(const Workload& workload) const {
  return kernels_.winners(catalog_, run_.device.model, workload);
}

}  // namespace vectune
