#include "src/cli/console.hpp"
#include "src/cli/places.hpp"
#include "src/report/json.hpp"
#include "src/report/ways_table.hpp"
#include "src/report/winners_text.hpp"
#include "tuner/lang/size.hpp"

namespace vectune {

int run_query(const CommonFlags& common, const QueryFlags& flags) {
  const std::uint64_t n = parse_size(flags.n);
  const Templates templates = load_templates(common);
  const Job job = make_job(flags.job, templates);
  const Results results = open_results(common, templates);
  const std::vector<GpuModel> gpus = results.choose_gpus(flags.gpu);

  Json answers = Json::array();
  std::vector<std::string> texts;
  std::vector<Winner> serving;
  std::vector<Error> gaps;
  for (const Workload& workload : results.workloads(job, gpus)) {
    const Op& op = job.op(workload);
    const std::size_t before = texts.size();
    for (const GpuModel& gpu : gpus) {
      const std::vector<Winner> winners = results.answers(job, gpu, workload);
      if (winners.empty()) continue;
      const Winner& winner = winners[nearest_winner(winners, n)];
      serving.push_back(winner);
      warn_each(doubts_about(op, winner, n));
      texts.push_back(answer_text(op, winner, n, flags.top));
      answers.push_back(answer_json(op, winner, n));
      if (flags.top > 0) answers.back()["top"] = finalists_json(winner.verdict.race, flags.top);
    }
    if (texts.size() == before) gaps.push_back(results.missing(gpus, job, workload));
  }
  append(texts, ways_tables(job, serving));
  if (!texts.empty())
    print(common.json ? json_document({{"results", answers}}) : join(texts, "\n"));
  for (const Error& gap : gaps) print_error(gap.what());
  return gaps.empty() ? 0 : static_cast<int>(ErrorKind::no_result);
}

}  // namespace vectune
