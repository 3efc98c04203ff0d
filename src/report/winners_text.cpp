#include "src/report/winners_text.hpp"

#include <fmt/format.h>

#include "src/report/figures.hpp"
#include "src/report/table.hpp"
#include "src/results/mostly_wrong.hpp"
#include "tuner/lang/shape.hpp"
#include "tuner/measure/method.hpp"

namespace vectune {
namespace {

std::string gain_text(const Race& verdict, const Config& default_config) {
  const Standing* usual = find_standing(verdict, default_config);
  if (usual == nullptr || usual == &verdict.standings.front()) return "-";
  return is_tie(*usual) ? "tie" : format_ratio(usual->ratio);
}

std::string gain_sentence(const Race& verdict, const Config& default_config) {
  const Standing* usual = find_standing(verdict, default_config);
  if (usual == nullptr) return "not known: the default config failed, or was another one then";
  if (usual == &verdict.standings.front()) return "none: this is the default";
  return is_tie(*usual) ? "a tie with the default"
                        : format_ratio(usual->ratio) + " over the default";
}

std::string error_line(const Op& op, const Race& verdict, const std::string& label) {
  if (!verdict.accuracy || op.is_correctly_rounded) return {};
  return label + format_error(verdict) + '\n';
}

std::string states_lines(const Op& op, const Winner& winner) {
  if (winner.states.empty()) return {};
  Table table({"", "time (µs)>", "gain over default>", ""});
  for (const Race& race : winner.states) {
    const Cache cache = race.problem.workload.cache;
    table.add({name_of(cache), format_time(race.standings.front().time_us),
               gain_text(race, op.default_config()),
               facts_of(cache).is_fed ? "with its producer and consumer" : ""});
  }
  std::vector<std::string> lines = table.lines();
  return "  states    " + join(lines, "\n            ") + '\n';
}

/// How the config fared against the other finalists.
std::string standing_lines(const Op& op, const Choice& choice) {
  const Winner& winner = *choice.winner;
  const Race& race = winner.verdict.race;
  if (choice.standing != &winner.best())
    return "  cost      " + format_ratio(choice.standing->ratio) + " against the winner there\n";
  return fmt::format("{}  gain      {}{}; ties with {} of {} other finalists\n{}",
                     error_line(op, race, "  error     "), gain_sentence(race, op.default_config()),
                     winner.states.empty() ? "" : ", as an all-rounder", count_ties(race),
                     race.standings.size() - 1, states_lines(op, winner));
}

std::string elsewhere_text(const Answer& answer) {
  if (answer.shape == answer.choice.winner->shape()) return {};
  if (answer.shape.size() == 1 && !answer.is_fallback) return " (the nearest tuned size)";
  return fmt::format(" ({}not measured at {})",
                     answer.is_fallback ? "" : "the nearest tuned shape; ",
                     format_shape(answer.shape));
}

std::string finalists_table(const Winner& winner, std::size_t top, const Config& default_config) {
  const Race& verdict = winner.verdict.race;
  const bool all_round = !winner.states.empty();
  Table table({"  #>", "config, as it differs from the default",
               all_round ? "cold (µs)>" : "time (µs)>",
               all_round ? "against the winner, in the mean>" : "against the winner>", ""});
  for (std::size_t place = 0; place < std::min(top, verdict.standings.size()); ++place) {
    const Standing& standing = verdict.standings[place];
    const std::string losses = losses_of({&winner, &standing}, default_config);
    table.add({std::to_string(place + 1), brief(standing.config, default_config),
               format_time(standing.time_us), place == 0 ? "" : format_ratio(standing.ratio),
               losses.empty() && place > 0 && is_tie(standing) ? "tie" : losses});
  }
  return table.text();
}

}  // namespace

std::string winners_table(const Op& op, std::span<const Winner> winners) {
  const Config& default_config = op.default_config();
  Table table({shape_heading(op), "config, as it differs from the default", "time (µs)>", "GB/s>",
               "of DRAM peak>", "gain over default>", "ties with>"});
  std::vector<std::string> notes;
  for (const Winner& winner : winners) {
    const Race& race = winner.verdict.race;
    const Standing& best = race.standings.front();
    const PeakShare of_peak =
        peak_share(op, race.problem, winner.verdict.run.device, best.time_us.value);
    const std::optional<std::string> doubt = mostly_wrong_warning(race);
    table.add({format_shape(race.problem), brief(best.config, default_config),
               format_time(best.time_us),
               fmt::format("{:.0f}", gbps(op, race.problem, best.time_us.value)),
               to_string(of_peak), doubt ? "most were wrong" : gain_text(race, default_config),
               fmt::format("{} of {}", count_ties(race), race.standings.size() - 1)});
    if (of_peak.is_from_l2()) add_once(notes, l2_note(op));
    if (of_peak.is_miscounted) add_once(notes, fmt::format("Warning: {}.\n", miscount_note));
    if (doubt) add_once(notes, fmt::format("Warning: {}.\n", one_line(*doubt)));
  }
  const Result& first = winners.front().verdict;
  return fmt::format("{} on {}, with 99% intervals\n{}{}{}",
                     describe(op.title, first.race.problem.workload),
                     describe(first.run.device.model), table.text(), join(notes, ""),
                     error_line(op, winners.back().verdict.race, "Error against f64: "));
}

std::string all_rounders_table(const Op& op, std::span<const Winner> winners) {
  std::vector<std::string> headings = {shape_heading(op), "config, as it differs from the default"};
  for (const Cache cache : all_round_states) headings.push_back(name_of(cache) + '>');
  headings.emplace_back("mean>");
  Table table(headings);
  for (const Winner& winner : winners) {
    std::vector<std::string> row = {format_shape(winner.shape()),
                                    brief(winner.best().config, op.default_config())};
    for (const Race& race : winner.states) row.push_back(gain_text(race, op.default_config()));
    row.push_back(gain_text(winner.verdict.race, op.default_config()));
    table.add(row);
  }
  return describe_all_rounders(op, winners.front().problem().workload) +
         ", which query and export give unless --cache is named, and their gains over the "
         "default\n" +
         table.text();
}

std::string single_config_advice(const Op& op, std::span<const Winner> winners,
                                 const std::string& result_flags) {
  const auto shares_kernels = [&](const Winner& winner) {
    return op.shares_kernels(winner.shape(), winners.front().shape());
  };
  if (winners.size() < 2 || !std::ranges::all_of(winners, shares_kernels)) return {};
  const std::vector<Choice> single = choose_single(winners);
  if (single.empty()) return {};
  const Choice& worst = costliest(single);
  return fmt::format(
      "One config for all sizes costs {} where it does worst (at {}): {}\n"
      "Within 1% of every winner as measured, {} would do: vectune export{}{} --tolerance 1%{}\n",
      format_ratio(worst.standing->ratio), format_shape(worst.winner->shape()),
      brief(worst.standing->config, op.default_config()),
      distinct_configs(choose_fewest(winners, 0.01)), op.flags,
      flags_of(worst.winner->problem().workload), result_flags);
}

std::string general_kernel_text(const Op& op, const Problem& problem,
                                std::span<const Winner> winners) {
  std::vector<std::string> widths;
  for (const Winner& winner : winners) add_once(widths, std::to_string(winner.shape().back()));
  return fmt::format(
      "{} on {}\n  config    a general kernel, which was not measured\n  tuned     only for the "
      "width{} {}\n",
      describe(op.title, problem), describe(winners.front().gpu()), widths.size() == 1 ? "" : "s",
      join(widths, ", "));
}

std::string answer_text(const Op& op, const Answer& answer, std::size_t top) {
  const Winner& winner = *answer.choice.winner;
  const auto& [run, race] = winner.verdict;
  const Standing& best = *answer.choice.standing;
  const Problem asked = problem_at(race.problem.workload, answer.shape);
  const PeakShare of_peak = peak_share(op, race.problem, run.device, best.time_us.value);
  std::string text = fmt::format(
      "{} on {}\n"
      "  config    {}\n{}"
      "  grid      {}\n"
      "  measured  {} µs (99%) at {}{}{}, {}\n"
      "  work      {} bytes{}\n{}"
      "  source    {}, {}{}\n",
      describe(op.title, asked), describe(run.device.model), to_string(best.config),
      answer.is_fallback
          ? "            a fallback, as in an export: the nearest winner may not run here\n"
          : "",
      grid_for(op, best, run.device.model, asked), format_time(best.time_us),
      format_shape(race.problem), elsewhere_text(answer),
      facts_of(asked.workload.cache).is_fed ? " with its producer and consumer" : "",
      of_peak.is_miscounted
          ? std::string("but ") + miscount_note
          : fmt::format("{:.0f} GB/s, {} of the DRAM peak",
                        gbps(op, race.problem, best.time_us.value), to_string(of_peak)),
      timed_bytes(op, race.problem),
      op.flops(race.problem) == 0
          ? " there"
          : fmt::format(" and {} FLOPs there, {:.0f} GFLOP/s", op.flops(race.problem),
                        gflops(op, race.problem, best.time_us.value)),
      standing_lines(op, answer.choice), name_of(winner.origin), one_line(race.date.substr(0, 10)),
      winner.stale ? ", stale" : "");
  if (top > 0) text += finalists_table(winner, top, op.default_config());
  return text;
}

}  // namespace vectune
