#include <fmt/format.h>

#include "src/bench/report.hpp"
#include "src/cli/places.hpp"
#include "src/cli/trouble.hpp"
#include "src/cli/workshop.hpp"
#include "tuner/inspect/kernel_code.hpp"

namespace vectune {
namespace {

std::optional<KernelRequest> kernel_request(const BenchFlags& flags) {
  const JobFlags& job = flags.job;
  if (!job.file || !is_cuda_source(*job.file)) {
    if (flags.block == 0 && !flags.grid) return std::nullopt;
    throw bad_input("--block and --grid are for a kernel in a .cu file. Else use --config");
  }
  if (!job.op.contains("expr") && !job.op.contains("op"))
    throw bad_input("say what the kernel computes, such as --expr 'c = a + b'");
  KernelRequest request{*job.file, job.kernel, job.compiler_flags.value_or(""), job.cache_folder};
  if (flags.block != 0) request.block = flags.block;
  request.grid = flags.grid;
  return request;
}

Job job_of(JobFlags flags, const Templates& templates,
           const std::optional<KernelRequest>& request) {
  flags.default_sizes = "2^26";
  if (!request) return make_job(flags, templates);
  for (auto* ours : {&flags.file, &flags.kernel, &flags.compiler_flags}) ours->reset();
  Job job = make_job(flags, templates);
  const UserKernel kernel = user_kernel(*request, *job.ops.front(), job.dtypes.front());
  if (!flags.dtype) {
    flags.dtype = name_of(kernel.op->usual_dtype());
    return make_job(flags, templates);
  }
  const std::optional<Dtype> declared = kernel.declared_dtype;
  if (!declared || contains(job.dtypes, *declared)) return job;
  throw bad_input(fmt::format("the kernel's arrays are {0}: add {0} to --dtype, or leave it out",
                              name_of(*declared)));
}

/// For each workload whose dtype the kernel takes.
std::map<Workload, UserKernel> user_kernels(const std::optional<KernelRequest>& request,
                                            const Job& job) {
  std::map<Workload, UserKernel> kernels;
  if (!request) return kernels;
  for (const Workload& workload : job.workloads()) {
    const UserKernel kernel = user_kernel(*request, job.op(workload), workload.dtype);
    if (kernel.declared_dtype.value_or(workload.dtype) == workload.dtype)
      kernels[workload] = kernel;
  }
  return kernels;
}

std::vector<Config> given_configs(const BenchFlags& flags, const Job& job, const Target& target) {
  const SpaceRules& rules = job.op(target.problem.workload).rules();
  return mapped(flags.configs, [&](const std::string& text) {
    Config config = rules.parse(text);
    if (const auto objection = rules.objection(config, target)) {
      throw bad_input(fmt::format("--config {} cannot run {}: {}", text,
                                  job.describe(target.problem), *objection));
    }
    return config;
  });
}

bool has_winner(const TuningRun& tuning, const Problem& problem) {
  const std::optional<Winner> winner = tuning.winner(problem);
  return winner && !winner->stale && !winner->failed;
}

bool has_failed_user(const Benchmark& benchmark) {
  return std::ranges::any_of(benchmark.runners, [](const Runner& runner) {
    return runner.roles.front() == Runner::Role::user && runner.trial.status != TrialStatus::ok;
  });
}

/// Returns the exit status.
int tune_what_is_missing(Workshop& workshop, const Job& job, std::uint64_t seed) {
  const auto missing = filtered(job.problems(), [&](const Problem& problem) {
    return !has_winner(workshop.tuning, problem);
  });
  if (missing.empty()) return 0;
  const TuningOptions options{.seed = seed, .start = Clock::now()};
  const std::vector<Attempt> attempts = search_problems(workshop.tuning, missing, options);
  conclude(workshop.tuning, options, attempts);
  workshop.progress.clear();
  return report_trouble(job, attempts, options);
}

}  // namespace

int run_bench(const CommonFlags& common, const BenchFlags& flags) {
  const Templates templates = load_templates(common);
  const std::optional<KernelRequest> request = kernel_request(flags);
  const Job job = job_of(flags.job, templates, request);
  require_configs(job, newest_arch);
  for (const Problem& problem : job.problems()) given_configs(flags, job, {problem, newest_arch});
  const std::map<Workload, UserKernel> kernels = user_kernels(request, job);

  warn_each(job.ops.front()->warnings());
  Workshop workshop(common, job, flags.device);
  const int arch = workshop.tuning.device().model.arch;
  // What cannot run here is refused before any time goes into tuning.
  for (const Workload& workload : job.workloads()) {
    const Problem first = problem_at(workload, job.shapes.front());
    given_configs(flags, job, {first, arch});
    if (!kernels.contains(workload)) continue;
    const Op& op = *kernels.at(workload).op;
    warn_each(op.warnings());
    code_of(op.plan(first, op.default_config(), workshop.tuning.device().model.sm_count).unit,
            arch);
  }
  int status = tune_what_is_missing(workshop, job, flags.device.seed);
  std::vector<Benchmark> benchmarks;
  const std::vector<Problem> problems = job.problems();
  for (const Problem& problem : problems) {
    workshop.progress.show(
        "racing " + job.describe(problem),
        static_cast<double>(benchmarks.size()) / static_cast<double>(problems.size()));
    if (!has_winner(workshop.tuning, problem)) {
      if (status != 0) continue;  // Tuning has said why.
      workshop.progress.clear();
      print_error(job.describe(problem) + " has no sound winner: run `vectune tune --force` on it");
      status = static_cast<int>(ErrorKind::no_result);
      continue;
    }
    try {
      Extras extras{given_configs(flags, job, {problem, arch})};
      if (kernels.contains(problem.workload)) extras.kernel = kernels.at(problem.workload);
      benchmarks.push_back(run_benchmark(workshop.tuning, problem, extras));
      benchmarks.back().result_flags = result_flags(common);
      if (has_failed_user(benchmarks.back())) status = static_cast<int>(ErrorKind::failed);
    } catch (const NoRoom& error) {
      workshop.progress.clear();
      print_error(job.describe(problem) + ": " + error.what());
      status = static_cast<int>(ErrorKind::bad_input);
    }
  }
  workshop.progress.clear();
  if (!benchmarks.empty()) warn_each(benchmarks.back().health.back().warnings);
  if (!benchmarks.empty()) print(common.json ? bench_json(benchmarks) : bench_text(benchmarks));
  return status;
}

}  // namespace vectune
