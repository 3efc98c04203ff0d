#include <fmt/format.h>

#include <algorithm>

#include "src/cli/kernels.hpp"
#include "src/cli/workshop.hpp"
#include "src/job/benchmark.hpp"
#include "src/job/guest.hpp"
#include "src/report/bench_report.hpp"
#include "tuner/inspect/kernel_code.hpp"
#include "tuner/kernel/own_plan.hpp"
#include "tuner/op/own_op.hpp"

namespace vectune {
namespace {

std::optional<GuestRequest> guest_request(const BenchFlags& flags) {
  const JobFlags& job = flags.job;
  if (!job.file || !is_cuda_source(*job.file)) {
    if (flags.block == 0 && !flags.grid) return std::nullopt;
    throw bad_input("--block and --grid are for a kernel in a .cu file. Else use --config");
  }
  if (!job.op.contains("expr") && !job.op.contains("op"))
    throw bad_input("say what the kernel computes, such as --expr 'c = a + b'");
  GuestRequest request{*job.file, job.kernel, job.compiler_flags.value_or("")};
  if (flags.block != 0) request.block = flags.block;
  request.grid = flags.grid;
  return request;
}

Job job_of(JobFlags flags, const Kernels& kernels, const std::optional<GuestRequest>& guest) {
  flags.default_sizes = "2^26";
  if (!guest) return make_job(flags, kernels);
  for (auto* ours : {&flags.file, &flags.kernel, &flags.compiler_flags}) ours->reset();
  Job job = make_job(flags, kernels);
  const Op kernel = guest_op(*guest, job.ops.front(), job.dtypes.front());
  if (!flags.dtype) {
    flags.dtype = name_of(likely_dtype(*kernel.own));
    return make_job(flags, kernels);
  }
  const std::optional<Dtype> declared = declared_dtype(*kernel.own);
  if (!declared || std::ranges::count(job.dtypes, *declared) > 0) return job;
  throw bad_input(fmt::format("the kernel's arrays are {0}: add {0} to --dtype, or leave it out",
                              name_of(*declared)));
}

Guests guests_of(const BenchFlags& flags, const std::optional<GuestRequest>& guest, const Job& job,
                 const SpaceRules& rules, const Target& target) {
  const Workload& workload = target.problem.workload;
  Guests guests;
  for (const std::string& text : flags.configs) {
    const Config& config = guests.configs.emplace_back(rules.parse(text));
    if (const auto objection = rules.objection(config, target)) {
      throw bad_input(
          fmt::format("--config {} cannot run {}: {}", text, describe(target.problem), *objection));
    }
  }
  if (!guest) return guests;
  const Op kernel = guest_op(*guest, job.op(workload), workload.dtype);
  if (declared_dtype(*kernel.own).value_or(workload.dtype) == workload.dtype)
    guests.kernel = kernel;
  return guests;
}

bool has_winner(const TuningRun& tuning, const Problem& problem) {
  const std::optional<Winner> winner = tuning.winner(problem);
  return winner && !winner->stale && !winner->failed;
}

/// Before any time goes into tuning.
void require_sound(const Op& guest, Dtype dtype, int arch) {
  const OwnKernel& own = *guest.own;
  warn_of_unset_data(guest);
  code_of(own_unit(own, own.launch, own.space.default_config, dtype), arch);
}

bool has_failed_guest(const Benchmark& benchmark) {
  return std::ranges::any_of(benchmark.runners, [](const Runner& runner) {
    return runner.roles.front() == Runner::Role::user && runner.trial.status != TrialStatus::ok;
  });
}

/// Returns the exit status.
int tune_what_is_missing(Workshop& workshop, Job job, std::uint64_t seed) {
  for (const Problem& problem : job.problems()) {
    if (has_winner(workshop.tuning(), problem)) job.skipped.push_back(problem);
  }
  if (job.problems().empty()) return 0;
  const TuningOptions options{.seed = seed, .start = Clock::now()};
  const std::vector<Attempt> attempts = search_job(workshop.tuning(), job, options);
  compare_winners(workshop.tuning(), job, options, attempts);
  workshop.progress().clear();
  return report_trouble(attempts, options);
}

}  // namespace

int run_bench(const CommonFlags& common, const BenchFlags& flags) {
  const Kernels kernels = load_kernels(common);
  const std::optional<GuestRequest> guest = guest_request(flags);
  const Job job = job_of(flags.job, kernels, guest);
  require_configs(job, kernels, newest_arch);
  const auto guests = [&](const Problem& problem, int arch) {
    return guests_of(flags, guest, job, kernels.rules(problem.workload), {problem, arch});
  };
  for (const Problem& problem : job.problems()) guests(problem, newest_arch);

  warn_of_unset_data(job.ops.front());
  Workshop workshop(common, kernels, job, flags.device);
  const int arch = workshop.tuning().device().model.arch;
  for (const Workload& workload : job.workloads()) {
    if (const auto kernel = guests({workload, job.sizes.front()}, arch).kernel)
      require_sound(*kernel, workload.dtype, arch);
  }
  int status = tune_what_is_missing(workshop, job, flags.device.seed);
  std::vector<Benchmark> benchmarks;
  const std::vector<Problem> problems = job.problems();
  for (const Problem& problem : problems) {
    workshop.progress().show(
        "racing " + describe(problem),
        static_cast<double>(benchmarks.size()) / static_cast<double>(problems.size()));
    if (!has_winner(workshop.tuning(), problem)) {
      if (status != 0) continue;  // Tuning has said why.
      workshop.progress().clear();
      print_error(describe(problem) + " has no sound winner: run `vectune tune --force` on it");
      status = static_cast<int>(ErrorKind::no_result);
      continue;
    }
    try {
      benchmarks.push_back(run_benchmark(workshop.tuning(), problem, guests(problem, arch)));
      if (has_failed_guest(benchmarks.back())) status = static_cast<int>(ErrorKind::failed);
      benchmarks.back().op_flags = flags_of(job.op(problem.workload));
    } catch (const NoRoom& error) {
      workshop.progress().clear();
      print_error(describe(problem) + ": " + error.what());
      status = static_cast<int>(ErrorKind::bad_input);
    }
  }
  workshop.progress().clear();
  if (!benchmarks.empty())
    print(common.json ? bench_json(benchmarks) : bench_text(kernels, benchmarks));
  return status;
}

}  // namespace vectune
