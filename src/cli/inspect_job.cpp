// The kernels of a job's configs.

#include <fmt/format.h>

#include "src/cli/console.hpp"
#include "src/cli/inspect_subjects.hpp"
#include "src/cli/places.hpp"
#include "tuner/lang/shape.hpp"
#include "tuner/steps/step.hpp"

namespace vectune {
namespace {

constexpr int usual_sm_count = 132;

class JobInspector {
 public:
  JobInspector(const CommonFlags& common, const InspectFlags& flags)
      : common_(common), flags_(flags), templates_(load_templates(common)) {
    JobFlags job = flags.job;
    job.default_sizes = "2^26";
    job.any_op_takes_flags = true;
    job_ = make_job(job, templates_);
    const Op& op = *job_.ops.front();
    compiler_ = op.job.empty() ? parse_flags(job.compiler_flags.value_or(""), ".")
                               : CompilerFlags{.arch = op.arch};
    if (flags.n) op.require_shape(shape_.emplace(parse_shape(*flags.n, op.axes)));
  }

  std::vector<Inspection> inspect() const {
    const Chosen chosen = configs();
    const CodeTarget target =
        choose_target(flags_, chosen.tuned_on.value_or(GpuModel()).arch, compiler_);
    std::vector<Inspection> all;
    for (const Dispatch& dispatch : chosen.dispatches) {
      for (const Subject& subject : subjects_of(dispatch)) {
        for (Inspection& each : of_config(*dispatch.op, subject.problem, subject.config, target)) {
          label(each, dispatch.op->title, subject, chosen.tuned_on);
          all.push_back(std::move(each));
        }
      }
    }
    return all;
  }

 private:
  struct Subject {
    Problem problem;
    Config config;
    std::optional<std::uint64_t> first_n;  ///< If it is for one of several ranges of N.
    bool is_at_its_shape = false;
  };

  std::vector<Subject> subjects_of(const Dispatch& dispatch) const {
    const auto at = [&](const Extents& shape) { return problem_at(dispatch.workload, shape); };
    const std::vector<Dispatch::Range>& ranges = dispatch.ranges;
    if (shape_) return {{at(*shape_), ranges.front().config}};
    std::vector<Subject> subjects;
    std::uint64_t first_n = 0;
    bool is_by_n = job_.axes().size() == 1;  // Fallbacks follow the range with no bound.
    for (const Dispatch::Range& range : ranges) {
      if (is_by_n && !range.is_exact) {
        subjects.push_back({at({std::clamp(job_.shapes.back().back(), first_n, range.last_n())}),
                            range.config,
                            ranges.size() > 1 ? std::optional(first_n) : std::nullopt});
        is_by_n = range.last_n() != Dispatch::Range::unbounded;
        first_n = range.last_n() + 1;
      } else if (range.is_one_width || !contains(subjects, range.config, &Subject::config)) {
        if (range.tuned.empty()) require_shapes(job_);
        subjects.push_back(
            {at(range.tuned.empty() ? job_.shapes.back() : range.tuned), range.config, {}, true});
      }
    }
    return subjects;
  }

  Chosen configs() const {
    if (flags_.config) return from_config(job_, *flags_.config, shape_);
    try {
      ExportRequest request;
      if (flags_.gpu) request.gpus = {*flags_.gpu};
      return from_results({job_, [&] { return open_results(common_, templates_); }, warn}, request,
                          shape_);
    } catch (const Error& error) {
      if (job_.ops.front()->job.empty() || flags_.gpu) throw;
      warn("no one GPU has a winner for the job, so this is its default config. See --gpu");
      return from_config(job_, "default", shape_);
    }
  }

  std::vector<Inspection> of_config(const Op& op, const Problem& problem, const Config& config,
                                    const CodeTarget& target) const {
    const int arch = target.arch;
    if (const auto objection = op.rules().objection(config, {problem, arch}))
      throw bad_input(
          fmt::format("{} cannot run on sm_{}: {}", to_string(config), arch, *objection));
    Plan plan = op.plan(problem, config, usual_sm_count);
    if (!plan.objection.empty())
      throw bad_input(to_string(config) + " cannot be launched: " + plan.objection);
    CompileUnit& unit = plan.unit;
    std::swap(plan.launches.front(), plan.launches[plan.main]);
    if (plan.follows_preamble) {
      unit.source.insert(0, op.preamble(problem.workload.dtype));
      unit.kernels = mapped(plan.launches, &PlannedLaunch::entry);
    }
    append(unit.options, compiler_.options);
    std::vector<Inspection> all;
    for (const KernelCode& code : code_of(unit, target)) {
      const PlannedLaunch& launch = plan.launches.at(all.size());
      all.push_back({.code = code,
                     .block = static_cast<int>(launch.threads()),
                     .dynamic_shared_bytes = static_cast<int>(shared_bytes_on(launch, arch))});
    }
    return all;
  }

  static void label(Inspection& kernel, const std::string& title, const Subject& subject,
                    const std::optional<GpuModel>& gpu) {
    const auto& [problem, config, first_n, is_at_its_shape] = subject;
    kernel.subject =
        fmt::format("{}{}{}: {}",
                    is_at_its_shape ? describe(title, problem) : describe(title, problem.workload),
                    gpu ? " on " + one_line(gpu->name) : "",
                    first_n ? fmt::format(", from N = {}", *first_n) : "", to_string(config));
    kernel.subject_json = to_json(title, problem.workload);
    kernel.subject_json.update({{"config", to_json(config)},
                                {"gpu", gpu ? Json(gpu->name) : Json()},
                                {"first_n", first_n ? Json(*first_n) : Json()},
                                {"shape", problem.extents()}});
  }

  const CommonFlags& common_;
  const InspectFlags& flags_;
  Templates templates_;
  CompilerFlags compiler_;  // An op that a job defines has its options in its units.
  Job job_;
  std::optional<Extents> shape_;
};

}  // namespace

std::vector<Inspection> inspect_job(const CommonFlags& common, const InspectFlags& flags) {
  return JobInspector(common, flags).inspect();
}

}  // namespace vectune
