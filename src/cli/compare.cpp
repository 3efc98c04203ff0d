#include <algorithm>

#include "src/cli/console.hpp"
#include "src/cli/results.hpp"
#include "src/report/comparison_report.hpp"
#include "tuner/core/text.hpp"

namespace vectune {

int run_compare(const CommonFlags& common, const CompareFlags& flags) {
  const Kernels kernels = load_kernels(common);
  const Job job = make_job(flags.job, kernels);
  const Results results(common);
  const std::array gpus = {results.choose_gpu(flags.first), results.choose_gpu(flags.second)};
  if (gpus[0] == gpus[1]) throw bad_input("both names are of " + describe(gpus[0]));

  std::vector<std::string> texts;
  Json list = Json::array();
  int status = 0;
  for (const Workload& workload : results.workloads(job, {gpus.begin(), gpus.end()})) {
    std::vector<Comparison> sizes = compare_gpus(kernels, results.catalog(), gpus, workload);
    if (flags.job.sizes) {
      std::erase_if(sizes, [&](const Comparison& size) {
        return std::ranges::count(job.sizes, size.problem.n) == 0;
      });
    }
    if (sizes.empty()) {
      print_error(results.missing({gpus.begin(), gpus.end()}, job.op(workload), workload).what());
      status = static_cast<int>(ErrorKind::no_result);
      continue;
    }
    texts.push_back(
        comparison_text(gpus, job.op(workload), kernels.rules(workload).default_config(), sizes));
    for (const Comparison& size : sizes) {
      list.push_back(comparison_json(size));
      for (const Side& side : size.sides) {
        if (side.winner) warn_of_doubts(*side.winner, size.problem.n);
      }
    }
  }
  if (texts.empty()) return status;
  const Json models = Json::array({to_json(gpus[0]), to_json(gpus[1])});
  print(common.json ? json_document({{"gpus", models}, {"results", list}}) : join(texts, "\n"));
  return status;
}

}  // namespace vectune
