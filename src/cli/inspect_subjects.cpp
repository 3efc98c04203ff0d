#include "src/cli/inspect_subjects.hpp"

#include <fmt/format.h>

#include "src/cli/console.hpp"
#include "src/cli/local_gpu.hpp"
#include "src/cli/places.hpp"
#include "tuner/inspect/built_file.hpp"
#include "tuner/jit/compiler.hpp"
#include "tuner/lang/shape.hpp"
#include "tuner/source/declarations.hpp"
#include "tuner/steps/step.hpp"

namespace vectune {
namespace {

constexpr int usual_sm_count = 132;
constexpr int usual_block = 256;

/// With an architecture of 0 if none is asked for.
CodeTarget asked_target(const InspectFlags& flags) {
  if (!flags.arch) return {};
  std::string digits = lowercase(*flags.arch);
  if (digits.starts_with("sm")) digits.erase(0, 2);
  std::erase_if(digits, [](char c) { return c == '_' || c == '.'; });
  const std::size_t end = digits.size() - (digits.ends_with('a') || digits.ends_with('f') ? 1 : 0);
  const std::int64_t arch = parse_integer(digits.substr(0, end)).value_or(0);
  if (arch < 10 || arch > 999)
    throw bad_input("--arch takes such as sm_80 or sm_90a, not " + quote(*flags.arch));
  return {static_cast<int>(arch), digits.substr(end)};
}

int local_arch() { return local_gpu().value_or(GpuModel()).arch; }

/// The first of these that is known.
CodeTarget choose_target(const InspectFlags& flags, int tuned_on, const CompilerFlags& compiler) {
  if (flags.arch) return asked_target(flags);
  if (tuned_on != 0 && tuned_on != compiler.arch) return {tuned_on};
  if (compiler.arch != 0) return {compiler.arch, compiler.arch_suffix};
  const int local = local_arch();
  return {local != 0 ? local : usual_arch};
}

std::vector<Inspection> of_a_file(const std::vector<KernelCode>& kernels,
                                  const InspectFlags& flags) {
  return mapped(kernels, [&](const KernelCode& code) -> Inspection {
    const int bound = code.resources ? code.resources->max_block : 0;
    const int known = flags.block != 0 ? flags.block : bound;
    return {
        .code = code, .block = known != 0 ? known : usual_block, .block_is_assumed = known == 0};
  });
}

std::vector<std::string> kernels_to_compile(const UserSource& source, const InspectFlags& flags) {
  const std::string wanted = flags.job.kernel.value_or("");
  const std::size_t bracket = std::min(wanted.find('<'), wanted.size());
  std::vector<std::string> names;
  std::vector<std::string> templates;
  std::set<std::string> overloaded;
  for (const KernelDeclaration& each : source.kernels) {
    if (!wanted.empty() && !is_called(each.name, trim(wanted.substr(0, bracket)))) continue;
    if (find_declaration(source, each.name) == nullptr) {
      overloaded.insert(each.name);
    } else if (each.template_parameters.empty() || bracket < wanted.size()) {
      names.push_back(each.name + wanted.substr(bracket));
    } else {
      templates.push_back(
          fmt::format("--kernel '{}<{}>'", each.name, join(each.template_parameters, ", ")));
    }
  }
  for (const std::string& name : overloaded) {
    const std::string why = name + " is overloaded, and so cannot be named. Inspect the built file";
    if (names.empty()) throw bad_input(why);
    warn(why);
  }
  const std::string advice =
      "a template is compiled only with its arguments filled in: " + join(templates, ", ");
  if (names.empty() && !templates.empty()) throw bad_input(advice);
  if (!templates.empty()) warn(advice);
  if (names.empty() && wanted.empty())
    throw bad_input(*flags.job.file + " has no __global__ function");
  if (names.empty()) names.push_back(wanted);
  for (const std::string& name : names) require_kernel(source, name);
  return names;
}

std::vector<Inspection> of_source(const std::string& path, const InspectFlags& flags) {
  const CompilerFlags compiler = parse_flags(flags.job.compiler_flags.value_or(""), ".");
  const UserSource source = load_source(path, compiler, files_that_nvcc_reads);
  const auto tree = std::make_shared<SourceTree>(copied_tree(path, source.files, compiler, {}, {}));
  const CompileUnit unit =
      compile_unit(source, compiler, {}, kernels_to_compile(source, flags), tree);
  const CodeTarget target = choose_target(flags, 0, compiler);
  if (const std::string misfit = Compiler(target.arch, any_cuda_version, {}).nvcc_misfit();
      !misfit.empty()) {
    warn(nvrtc_warning(misfit, path));
    return of_a_file(code_of(unit, target), flags);
  }
  try {
    return of_a_file(code_of(unit, target), flags);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::bad_input || !source.objection.empty()) throw;
    const std::vector<KernelCode> kernels = code_of(unit.for_nvrtc(), target);
    warn(nvrtc_warning(fmt::format("with nvcc {}", error.what()), path));
    return of_a_file(kernels, flags);
  }
}

std::vector<Inspection> of_built(const std::string& path, const InspectFlags& flags) {
  if (flags.job.compiler_flags || flags.against)
    throw bad_input(quote(path) + " is compiled already. --flags and --against are for source");
  return of_a_file(code_in(path, {flags.job.kernel, asked_target(flags), local_arch()}), flags);
}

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
      const unsigned shared =
          launch.is_tiled ? shared_bytes_on(launch.shape, arch) : launch.shared_bytes;
      all.push_back({.code = code,
                     .block = static_cast<int>(launch.threads()),
                     .dynamic_shared_bytes = static_cast<int>(shared)});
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

std::vector<Inspection> inspect_subjects(const CommonFlags& common, const InspectFlags& flags) {
  if (flags.block > 1024) throw bad_input("--block is at most 1024");
  const std::optional<std::string>& file = flags.job.file;
  if (!file || file->ends_with(".toml")) {
    if (flags.block != 0) throw bad_input("--block is for a file's kernels. A config has its own");
    return JobInspector(common, flags).inspect();
  }
  if (flags.config || flags.gpu || flags.n || flags.job.dtype || !flags.job.op.empty())
    throw bad_input("--config, --gpu, -n, --dtype and the op's flags are for a job, not for " +
                    quote(*file));
  return is_cuda_source(*file) ? of_source(*file, flags) : of_built(*file, flags);
}

}  // namespace vectune
