#include "src/cli/console.hpp"
#include "src/cli/places.hpp"
#include "src/report/json.hpp"
#include "src/report/ways_table.hpp"
#include "src/report/winners_text.hpp"
#include "tuner/lang/shape.hpp"

namespace vectune {

int run_query(const CommonFlags& common, const QueryFlags& flags) {
  const Templates templates = load_templates(common);
  Job job = make_job(flags.job, templates);
  const Extents shape = parse_shape(flags.n, job.axes());
  job.ops.front()->require_shape(shape);
  if (job.ops.front()->fits_width) job.shapes = {shape};
  const Results results = open_results(common, templates);
  const std::vector<GpuModel> gpus = results.choose_gpus(flags.gpu);

  Json answers = Json::array();
  std::vector<std::string> texts;
  std::vector<Winner> serving;
  std::vector<Error> gaps;
  for (const Workload& workload : results.workloads(job, gpus)) {
    const Op& op = job.op(workload);
    bool is_tuned = false;
    for (const GpuModel& gpu : gpus) {
      const std::vector<Winner> winners = results.answers(job, gpu, workload);
      if (winners.empty()) continue;
      is_tuned = true;
      try {
        const Answer answer = answer_for(results, job, winners, shape);
        if (answer.gets_general_kernel) {
          warn(general_kernel_warning(op, problem_at(workload, shape)));
          texts.push_back(general_kernel_text(op, problem_at(workload, shape), winners));
          answers.push_back(general_kernel_json(op, problem_at(workload, shape), gpu));
          continue;
        }
        const Winner& winner = *answer.choice.winner;
        serving.push_back(winner);
        warn_each(answer.warnings);
        warn_each(doubts_about(op, winner, shape));
        texts.push_back(answer_text(op, answer, flags.top));
        answers.push_back(answer_json(op, answer));
        if (flags.top > 0) answers.back()["top"] = finalists_json(winner.verdict.race, flags.top);
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::no_result) throw;
        gaps.push_back(error);
      }
    }
    if (!is_tuned) gaps.push_back(results.missing(gpus, job, workload));
  }
  append(texts, ways_tables(job, serving));
  if (!texts.empty())
    print(common.json ? json_document({{"results", answers}}) : join(texts, "\n"));
  for (const Error& gap : gaps) print_error(gap.what());
  return gaps.empty() ? 0 : static_cast<int>(ErrorKind::no_result);
}

}  // namespace vectune
