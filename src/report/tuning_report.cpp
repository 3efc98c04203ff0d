#include "src/report/tuning_report.hpp"

#include <algorithm>

#include "src/job/selection.hpp"
#include "src/report/figures.hpp"
#include "src/report/json.hpp"
#include "src/report/ways_table.hpp"
#include "src/report/winners_text.hpp"
#include "tuner/core/text.hpp"

namespace vectune {
namespace {

const Attempt* attempt_behind(const Winner& winner, const std::vector<Attempt>& attempts) {
  for (const Attempt& attempt : attempts) {
    if (attempt.has_winner() && attempt.problem == winner.verdict.race.problem) return &attempt;
  }
  return nullptr;
}

std::vector<Winner> winners_of(const TuningRun& tuning, const Workload& workload,
                               const std::vector<Attempt>& attempts) {
  std::vector<Winner> winners = tuning.winners(workload);
  std::erase_if(winners,
                [&](const Winner& winner) { return attempt_behind(winner, attempts) == nullptr; });
  return winners;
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

}  // namespace

std::string tuning_text(const TuningRun& tuning, const Job& job,
                        const std::vector<Attempt>& attempts) {
  std::vector<std::string> sections;
  std::vector<Winner> all;
  for (const Workload& workload : job.workloads()) {
    const std::vector<Winner> winners = winners_of(tuning, workload, attempts);
    const Config& usual = tuning.kernels().rules(workload).default_config();
    if (!winners.empty())
      sections.push_back(winners_table(winners, usual) +
                         single_config_advice(job.op(workload), winners, usual));
    all.insert(all.end(), winners.begin(), winners.end());
  }
  for (const std::string& table : ways_tables(all)) sections.push_back(table);
  return join(sections, "\n");
}

std::string tuning_json(const TuningRun& tuning, const Job& job,
                        const std::vector<Attempt>& attempts, Seconds elapsed) {
  Json results = Json::array();
  Json singles = Json::array();
  for (const Workload& workload : job.workloads()) {
    const std::vector<Winner> winners = winners_of(tuning, workload, attempts);
    for (const Winner& winner : winners) {
      const Race& verdict = winner.verdict.race;
      Json& result = results.emplace_back(answer_json(winner, verdict.problem.n));
      const Standing* usual =
          find_standing(verdict, tuning.kernels().rules(workload).default_config());
      result["gain_over_default"] = usual != nullptr ? Json(usual->ratio.value) : Json();
      result.update(effort_json(*attempt_behind(winner, attempts)));
    }
    if (const auto single = winners.size() > 1 ? choose_single(winners) : std::vector<Choice>();
        !single.empty()) {
      const Choice& worst = costliest(single);
      Json& entry = singles.emplace_back(to_json(worst.winner->verdict.race.problem));
      entry.update({{"config", to_json(worst.standing->config)},
                    {"ratio", worst.standing->ratio.value},
                    {"ratio_interval", to_interval(worst.standing->ratio)}});
    }
  }
  Json untuned = Json::array();
  for (const Attempt& attempt : attempts) {
    if (!attempt.has_winner())
      untuned.emplace_back(to_json(attempt.problem)).update(effort_json(attempt));
  }
  return json_document({{"seconds", elapsed.count()},
                        {"results", results},
                        {"single_configs", singles},
                        {"untuned", untuned}});
}

}  // namespace vectune
