#include <fmt/format.h>

#include <algorithm>

#include "src/cli/console.hpp"
#include "src/cli/kernels.hpp"
#include "src/cli/results.hpp"
#include "src/report/comparison_report.hpp"
#include "src/report/figures.hpp"
#include "tuner/core/text.hpp"
#include "tuner/source/shell_words.hpp"

namespace vectune {
namespace {

/// Says which of the wanted sizes are missing.
void keep_sizes(std::vector<Comparison>& tuned, std::vector<std::uint64_t> wanted) {
  const Workload workload = tuned.front().problem.workload;
  std::vector<std::uint64_t> known;
  known.reserve(tuned.size());
  for (const Comparison& size : tuned) known.push_back(size.problem.n);
  std::erase_if(tuned,
                [&](const Comparison& size) { return std::erase(wanted, size.problem.n) == 0; });
  if (wanted.empty()) return;
  (tuned.empty() ? print_error
                 : warn)(fmt::format("neither GPU is tuned for {} at {}. The tuned sizes are {}",
                                     describe(workload), sizes_word(wanted), sizes_word(known)));
}

/// A job file comes along for its space.
std::string tune_words(const JobFlags& flags, const Op& op) {
  std::string words = flags_of(op);
  if (!flags.file || op.own) return words;
  return ' ' + shell_word(*flags.file) + (words.empty() ? " --op add" : words);
}

}  // namespace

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
    if (sizes.empty()) {
      print_error(results.missing({gpus.begin(), gpus.end()}, job.op(workload), workload).what());
    } else if (flags.job.sizes) {
      keep_sizes(sizes, job.sizes);
    }
    if (sizes.empty()) {
      status = static_cast<int>(ErrorKind::no_result);
      continue;
    }
    texts.push_back(comparison_text(gpus, tune_words(flags.job, job.op(workload)),
                                    kernels.rules(workload).default_config(), sizes));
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
