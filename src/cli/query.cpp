#include "src/cli/commands.hpp"
#include "src/cli/console.hpp"
#include "src/cli/kernels.hpp"
#include "src/cli/results.hpp"
#include "src/report/json.hpp"
#include "src/report/ways_table.hpp"
#include "src/report/winners_text.hpp"
#include "tuner/core/size.hpp"
#include "tuner/core/text.hpp"

namespace vectune {

int run_query(const CommonFlags& common, const QueryFlags& flags) {
  const std::uint64_t n = parse_size(flags.n);
  const Kernels kernels = load_kernels(common);
  const Job job = make_job(flags.job, kernels);
  const Results results(common);
  const std::vector<GpuModel> gpus = results.choose_gpus(flags.gpu);

  Json answers = Json::array();
  std::vector<std::string> texts;
  std::vector<Winner> serving;
  std::vector<Error> gaps;
  for (const Workload& workload : results.workloads(job, gpus)) {
    const std::size_t before = texts.size();
    for (const GpuModel& gpu : gpus) {
      const std::vector<Winner> winners = kernels.winners(results.catalog(), gpu, workload);
      if (winners.empty()) continue;
      const Winner& winner = winners[nearest_winner(winners, n)];
      serving.push_back(winner);
      warn_of_doubts(winner, n);
      texts.push_back(answer_text(winner, n, flags.top, kernels.rules(workload).default_config()));
      answers.push_back(answer_json(winner, n));
      if (flags.top > 0) answers.back()["top"] = finalists_json(winner.verdict.race, flags.top);
    }
    if (texts.size() == before) gaps.push_back(results.missing(gpus, job.op(workload), workload));
  }
  for (const std::string& table : ways_tables(serving)) texts.push_back(table);
  if (!texts.empty())
    print(common.json ? json_document({{"results", answers}}) : join(texts, "\n"));
  for (const Error& gap : gaps) print_error(gap.what());
  return gaps.empty() ? 0 : static_cast<int>(ErrorKind::no_result);
}

}  // namespace vectune
