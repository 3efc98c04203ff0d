#include <fmt/format.h>

#include <algorithm>

#include "src/cli/commands.hpp"
#include "src/cli/console.hpp"
#include "src/cli/places.hpp"
#include "src/cli/results.hpp"
#include "src/job/tuning.hpp"
#include "src/report/json.hpp"
#include "src/report/tuning_report.hpp"
#include "tuner/core/text.hpp"
#include "tuner/process/interrupt.hpp"

namespace vectune {
namespace {

constexpr double most_points_to_cover = 1e8;

void require_coverable(const Job& job, const Kernels& kernels) {
  const double points = kernels.rules(job.ops.back())
                            .space({job.problems().back(), newest_arch}, job.edits)
                            .unconstrained_size();
  if (points > most_points_to_cover) {
    throw bad_input(
        fmt::format("--exhaustive takes at most {:.0e} configs, and this [space] has {:.1e}",
                    most_points_to_cover, points));
  }
}

void print_problems(const CommonFlags& common, const Job& job) {
  Json list = Json::array();
  std::string text;
  for (const Problem& problem : job.problems()) {
    list.push_back(to_json(problem));
    text += describe(problem) + '\n';
  }
  print(common.json ? json_document({{"problems", list}}) : text);
}

std::string failures_text(const Attempt& attempt) {
  std::vector<std::string> counts;
  for (const auto& [status, count] : attempt.failures)
    counts.push_back(fmt::format("{} {}", count, name_of(status)));
  return counts.empty() ? "the finalists failed when timed again"
                        : fmt::format("{} (such as: {})", join(counts, ", "), attempt.detail);
}

/// Says what went wrong, and returns the exit status.
int report_trouble(const std::vector<Attempt>& attempts, const TuneFlags& flags) {
  using End = Attempt::End;
  const std::string go_on =
      flags.force ? "Run again without --force to go on" : "Run again to go on";
  for (const Attempt& attempt : attempts) {
    const std::string subject = describe(attempt.problem);
    if (attempt.end == End::no_room) print_error(subject + ": " + attempt.detail);
    if (attempt.end == End::all_failed)
      print_error(subject + ": every config failed: " + failures_text(attempt));
    if (attempt.end != End::tuned) continue;
    if (!attempt.failures.empty())
      warn(subject + ": some configs failed: " + failures_text(attempt));
    if (flags.exhaustive && !attempt.covered)
      warn(fmt::format("{}: the budget ended before the space was covered. {}", subject, go_on));
  }
  const auto count = [&](End end) {
    return std::count_if(attempts.begin(), attempts.end(),
                         [&](const Attempt& attempt) { return attempt.end == end; });
  };
  if (const auto kept = count(End::already_tuned)) {
    warn(fmt::format("{} of {} problems were already tuned. --force tunes them again", kept,
                     attempts.size()));
  }
  if (const auto cut = std::ranges::count_if(attempts, &Attempt::cut_short);
      cut > 0 && !flags.exhaustive) {
    warn(fmt::format("the budget cut {} of {} searches short. {}, or raise --budget", cut,
                     attempts.size(), go_on));
  }
  const auto unreached = count(End::out_of_time);
  if (unreached > 0) {
    warn(
        fmt::format("the budget ended before {} of {} problems were reached. {}, or raise --budget",
                    unreached, attempts.size(), go_on));
  }
  if (count(End::all_failed) > 0 || unreached == std::ssize(attempts))
    return static_cast<int>(ErrorKind::failed);
  return count(End::no_room) > 0 ? static_cast<int>(ErrorKind::bad_input) : 0;
}

}  // namespace

int run_tune(const CommonFlags& common, const TuneFlags& flags) {
  const TuningOptions options{flags.exhaustive, flags.force, flags.seed, Clock::now()};
  const Kernels kernels = load_kernels(common);
  const Job job = make_job(flags.job, kernels);
  const auto timeout = std::chrono::duration_cast<Clock::duration>(parse_duration(flags.timeout));
  require_configs(job, kernels, newest_arch);
  if (flags.exhaustive) require_coverable(job, kernels);
  if (flags.dry_run) {
    print_problems(common, job);
    return 0;
  }

  catch_interrupts();
  Progress progress(job.budget);
  Track track(kernels.templates, {flags.device, cache_folder(), timeout, flags.seed});
  require_configs(job, kernels, track.device().model.arch);
  Store store = Store::open_for_writing(database_path(common));
  const std::optional<Store> shipped =
      common.no_shipped ? std::nullopt : std::optional(Store::shipped());
  const Catalog catalog(&store, shipped ? &*shipped : nullptr);
  TuningRun tuning(
      kernels, track, store, catalog,
      {[&](const std::string& activity, double share) { progress.show(activity, share); },
       [&](const std::string& text) { progress.warn_once(text); }});
  const std::vector<Attempt> attempts = tune_job(tuning, job, options);
  progress.clear();

  print(common.json ? tuning_json(tuning, job, attempts, Clock::now() - options.start)
                    : tuning_text(tuning, job, attempts));
  return report_trouble(attempts, flags);
}

}  // namespace vectune
