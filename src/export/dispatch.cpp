#include "src/export/dispatch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/job/hints.hpp"
#include "src/report/figures.hpp"
#include "src/report/table.hpp"
#include "tuner/core/size.hpp"
#include "tuner/core/text.hpp"

namespace vectune {
namespace {

constexpr std::string_view keywords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t"
    " char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr"
    " constinit continue decltype default delete do double dynamic_cast else enum explicit export"
    " extern false float for friend goto if inline int long main mutable namespace new noexcept not"
    " not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires"
    " return short signed size_t sizeof static static_assert static_cast struct switch template "
    "this"
    " thread_local throw true try typedef typeid typename union unsigned using virtual void "
    "volatile"
    " wchar_t while xor xor_eq ";

std::string describe_run(const Winner& winner) {
  const Run& run = winner.verdict.run;
  return fmt::format("  {} results of {}, driver {}, {}",
                     winner.origin == Origin::shipped ? "vectune's shipped" : "your",
                     run.date.substr(0, 10), run.device.driver, run.compiler);
}

std::vector<std::string> provenance_of(const Kernels& kernels, const std::vector<Choice>& choices) {
  const Result& first = choices.front().winner->verdict;
  std::vector<std::string> lines = {
      fmt::format("Tuned with a {} cache on {}:", name_of(first.race.problem.workload.cache),
                  describe(first.run.device.model))};
  Table table({"size>", "time (us, 99%)>", "GB/s>", "config, as it differs from the default"});
  for (const Choice& choice : choices) {
    const std::string run = describe_run(*choice.winner);
    if (std::count(lines.begin(), lines.end(), run) == 0) lines.push_back(run);
    const Problem& problem = choice.winner->verdict.race.problem;
    const Estimate& time = choice.standing->time_us;
    const bool stale = choice.winner->stale;
    std::string config = brief(choice.standing->config, kernels.rules.default_config());
    if (choice.cost() != 0)
      config += fmt::format(" ({} against the winner)", format_ratio(choice.standing->ratio, "+-"));
    table.add({format_size(problem.n), stale ? "stale" : format_time(time, "+-"),
               stale ? "-" : fmt::format("{:.0f}", gbps(problem, time.value)), config});
  }
  lines.emplace_back();
  for (const std::string& row : table.lines()) lines.push_back("  " + row);
  return lines;
}

}  // namespace

Dispatch dispatch_by_size(const Kernels& kernels, const std::vector<Choice>& choices) {
  const Workload& workload = choices.front().winner->verdict.race.problem.workload;
  Dispatch dispatch{workload, function_name(workload), {}, provenance_of(kernels, choices)};
  for (std::size_t i = 0; i < choices.size(); ++i) {
    const auto& [run, race] = choices[i].winner->verdict;
    const auto config =
        revived(kernels, choices[i].standing->config, {race.problem, run.device.model.arch});
    if (!config) {
      throw Error(ErrorKind::no_result,
                  fmt::format("today's kernels cannot build the stored config of {}: tune it again",
                              describe(race.problem)));
    }
    if (i > 0 && dispatch.ranges.back().config == *config) continue;
    if (i > 0)
      dispatch.ranges.back().last_n = last_size_served(*choices[i - 1].winner, *choices[i].winner);
    dispatch.ranges.push_back({*config});
  }
  return dispatch;
}

Dispatch dispatch_given(const Workload& workload, const Config& config) {
  return {workload,
          function_name(workload),
          {{config}},
          {"This config was given by hand. No measurement stands behind it:",
           "  " + to_string(config)}};
}

void require_function_name(std::string_view name) {
  if (!is_identifier(name) || name.starts_with("__") ||
      keywords.find(fmt::format(" {} ", name)) != std::string_view::npos) {
    throw bad_input(
        quote(name) +
        " cannot name a function: use letters, digits and '_', and no word that C++ reserves");
  }
}

std::string comment(const std::vector<std::string>& lines, const std::string& marker) {
  std::string text;
  for (const std::string& line : lines) {
    std::string safe = marker + ' ' + one_line(line);
    safe.erase(safe.find_last_not_of(" \\") + 1);
    text += safe + '\n';
  }
  return text;
}

}  // namespace vectune
