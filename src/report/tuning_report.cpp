#include "src/report/tuning_report.hpp"

#include "src/report/figures.hpp"
#include "src/report/json.hpp"
#include "src/report/ways_table.hpp"
#include "src/report/winners_text.hpp"
#include "src/results/selection.hpp"

namespace vectune {
namespace {

/// Null unless it has a winner.
const Attempt* attempt_behind(const Winner& winner, const std::vector<Attempt>& attempts) {
  const auto found = std::ranges::find(attempts, winner.problem(), &Attempt::problem);
  return found != attempts.end() && found->has_winner() ? &*found : nullptr;
}

std::vector<Winner> winners_of(const Results& results, const Op& op, const Workload& workload,
                               const Tuned& tuned) {
  return filtered(results.winners(&op, tuned.gpu, workload), [&](const Winner& winner) {
    return attempt_behind(winner, tuned.attempts) != nullptr;
  });
}

std::vector<Winner> all_rounders_of(const Results& results, const Job& job,
                                    const Workload& workload, const Tuned& tuned) {
  if (job.names_cache) return {};
  return filtered(results.answers(job, tuned.gpu, workload), [&](const Winner& winner) {
    return !winner.states.empty() && attempt_behind(winner, tuned.attempts) != nullptr;
  });
}

Json effort_json(const Attempt& attempt) {
  constexpr std::array statuses = {"tuned",   "already_tuned", "out_of_time",
                                   "no_room", "all_failed",    "not_searched"};
  Json failures = Json::object();
  for (const auto& [status, count] : attempt.failures) failures[name_of(status)] = count;
  return {{"status", statuses[static_cast<int>(attempt.end)]},
          {"candidates", attempt.candidates},
          {"launches", attempt.launches},
          {"failures", failures},
          {"seconds", attempt.total.count()},
          {"search_seconds", attempt.searching.count()}};
}

void add_json(const Results& results, const Job& job, const Tuned& tuned, Json& lists) {
  for (const Workload& workload : job.workloads()) {
    const Op& op = job.op(workload);
    const std::vector<Winner> winners = winners_of(results, op, workload, tuned);
    for (const Winner& winner : winners) {
      Json& result = lists["results"].emplace_back(answer_json(op, answer_of(winner)));
      const Standing* usual = find_standing(winner.verdict.race, op.default_config());
      result["gain_over_default"] = usual != nullptr ? Json(usual->ratio.value) : Json();
      result.update(effort_json(*attempt_behind(winner, tuned.attempts)));
    }
    for (const Winner& winner : all_rounders_of(results, job, workload, tuned))
      lists["all_rounders"].push_back(answer_json(op, answer_of(winner)));
    if (const auto single = winners.size() > 1 ? choose_single(winners) : std::vector<Choice>();
        !single.empty()) {
      const Choice& worst = costliest(single);
      Json& entry =
          lists["single_configs"].emplace_back(to_json(op.title, worst.winner->problem()));
      entry.update({{"config", to_json(worst.standing->config)},
                    {"ratio", worst.standing->ratio.value},
                    {"ratio_interval", to_interval(worst.standing->ratio)}});
    }
  }
  for (const Attempt& attempt : tuned.attempts) {
    if (attempt.has_winner()) continue;
    const std::string& title = job.op(attempt.problem.workload).title;
    lists["untuned"].emplace_back(to_json(title, attempt.problem)).update(effort_json(attempt));
  }
}

}  // namespace

std::string tuning_text(const Results& results, const Job& job, const std::vector<Tuned>& all) {
  std::vector<std::string> sections;
  for (const Tuned& tuned : all) {
    std::vector<Winner> of_gpu;
    for (const Workload& workload : job.workloads()) {
      const Op& op = job.op(workload);
      const std::vector<Winner> winners = winners_of(results, op, workload, tuned);
      if (!winners.empty())
        sections.push_back(winners_table(op, winners) +
                           single_config_advice(op, winners, results.flags()));
      if (const auto others = all_rounders_of(results, job, workload, tuned); !others.empty())
        sections.push_back(all_rounders_table(op, others));
      append(of_gpu, winners);
    }
    append(sections, ways_tables(job, of_gpu));
  }
  return join(sections, "\n");
}

std::string tuning_json(const Results& results, const Job& job, const std::vector<Tuned>& all,
                        Seconds elapsed) {
  Json fields = {{"seconds", elapsed.count()}};
  for (const char* list : {"results", "single_configs", "untuned", "all_rounders"})
    fields[list] = Json::array();
  for (const Tuned& tuned : all) add_json(results, job, tuned, fields);
  return json_document(fields);
}

}  // namespace vectune
