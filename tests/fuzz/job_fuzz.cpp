// The input is a job file beside the example kernels. Nothing is compiled or run.

#include "src/job/job.hpp"
#include "tests/fuzz/support.hpp"
#include "tuner/op/work.hpp"

namespace vectune {

void fuzz(std::string_view input) {
  static const Templates templates;
  // Not static, since it keeps an op's rules by a key that two jobs for one kernel share.
  const Kernels kernels(templates);
  Job job;
  if (!accepts([&] { job = make_job({.file = scratch_file("job.toml", input)}, kernels); })) return;

  require_that(!job.workloads().empty() && !job.sizes.empty(), "a job has a problem");
  const Problem problem{job.workloads().back(), job.sizes.back()};
  require_that(find_op(problem.workload.op) != nullptr, "its op is known", problem.workload.op);
  // `require_configs` without its search, which may walk ten million points.
  accepts([&] {
    arrays_of(problem);
    const SpaceRules& rules = kernels.rules(problem.workload);
    rules.space({problem, 90}, job.edits).point_of(rules.default_config());
  });
}

}  // namespace vectune
