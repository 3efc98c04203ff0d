#include "src/cli/trouble.hpp"

#include <fmt/format.h>

#include "src/cli/console.hpp"

namespace vectune {
namespace {

std::string failures_text(const Attempt& attempt) {
  std::vector<std::string> counts;
  for (const auto& [status, count] : attempt.failures)
    counts.push_back(fmt::format("{} {}", count, name_of(status)));
  return counts.empty() ? "the finalists failed when timed again"
                        : fmt::format("{} (such as: {})", join(counts, ", "), attempt.detail);
}

}  // namespace

int report_trouble(const Job& job, const std::vector<Attempt>& attempts,
                   const TuningOptions& options) {
  using End = Attempt::End;
  const std::string go_on =
      options.force ? "Run again without --force to go on" : "Run again to go on";
  for (const Attempt& attempt : attempts) {
    const std::string subject = job.describe(attempt.problem);
    if (attempt.end == End::no_room) print_error(subject + ": " + attempt.detail);
    if (attempt.end == End::all_failed)
      print_error(subject + ": every config failed: " + failures_text(attempt));
    if (attempt.end == End::not_searched)
      print_error(subject + " has no current winner of yours on this GPU: leave out --no-search");
    if (attempt.end != End::tuned) continue;
    if (!attempt.failures.empty())
      warn(subject + ": some configs failed: " + failures_text(attempt));
    if (options.exhaustive && !attempt.covered)
      warn(fmt::format("{}: the budget ended before the space was covered. {}", subject, go_on));
  }
  const auto count = [&](End end) { return std::ranges::count(attempts, end, &Attempt::end); };
  if (const auto kept = count(End::already_tuned); kept > 0 && !options.no_search) {
    warn(fmt::format("{} of {} problems were already tuned. --force tunes them again", kept,
                     attempts.size()));
  }
  if (const auto cut = std::ranges::count_if(attempts, &Attempt::cut_short);
      cut > 0 && !options.exhaustive) {
    warn(fmt::format("the budget cut {} of {} searches short. {}, or raise --budget", cut,
                     attempts.size(), go_on));
  }
  const auto unreached = count(End::out_of_time);
  if (unreached > 0) {
    warn(
        fmt::format("the budget ended before {} of {} problems were reached. {}, or raise --budget",
                    unreached, attempts.size(), go_on));
  }
  if (count(End::all_failed) > 0 || (unreached > 0 && unreached == std::ssize(attempts)))
    return static_cast<int>(ErrorKind::failed);
  if (count(End::not_searched) > 0) return static_cast<int>(ErrorKind::no_result);
  return count(End::no_room) > 0 ? static_cast<int>(ErrorKind::bad_input) : 0;
}

}  // namespace vectune
