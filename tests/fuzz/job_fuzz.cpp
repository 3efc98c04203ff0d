// The input is a job file beside the example kernels. Nothing is compiled or run.

#include "src/job/job.hpp"
#include "tests/fuzz/support.hpp"
#include "tuner/families/table.hpp"

namespace vectune {

void fuzz(std::string_view input) {
  static const Templates templates;
  Job job;
  if (!accepts([&] { job = make_job({.file = scratch_file("job.toml", input)}, templates); }))
    return;

  require_that(!job.workloads().empty(), "a job has a workload");
  if (job.axes().size() > 1 && job.shapes.empty()) return;
  require_that(!job.shapes.empty(), "a job with one axis has a size");
  const Problem problem = problem_at(job.workloads().back(), job.shapes.back());
  const Op& op = job.op(problem.workload);
  require_that(needs_job(op.key) || op_with_key(op.key, templates), "its op is known", op.key);
  // `require_configs` without its search, which may walk ten million points.
  accepts([&] {
    op.arrays(problem);
    const SpaceRules& rules = op.rules();
    rules.space({problem, 90}, job.edits).point_of(rules.default_config());
  });
}

}  // namespace vectune
