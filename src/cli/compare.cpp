#include <fmt/format.h>

#include "src/cli/console.hpp"
#include "src/cli/places.hpp"
#include "src/report/comparison_report.hpp"
#include "tuner/lang/shape.hpp"
#include "tuner/source/shell_words.hpp"

namespace vectune {
namespace {

/// Says which of the wanted sizes are missing.
void keep_sizes(const Op& op, std::vector<Comparison>& tuned, std::vector<Extents> wanted) {
  const Workload workload = tuned.front().problem.workload;
  const auto known = mapped(tuned, [](const Comparison& size) { return size.problem.extents(); });
  std::erase_if(tuned, [&](const Comparison& size) {
    return std::erase(wanted, size.problem.extents()) == 0;
  });
  if (wanted.empty()) return;
  (tuned.empty() ? print_error : warn)(
      fmt::format("neither GPU is tuned for {} at {}. The tuned sizes are {}",
                  describe(op.title, workload), shapes_word(wanted), shapes_word(known)));
}

/// A job file comes along for its space.
std::string tune_words(const JobFlags& flags, const Op& op) {
  if (!flags.file || !op.job.empty()) return op.flags;
  return ' ' + shell_word(*flags.file) + (op.flags.empty() ? " --op " + op.name : op.flags);
}

}  // namespace

int run_compare(const CommonFlags& common, const CompareFlags& flags) {
  const Templates templates = load_templates(common);
  const Job job = make_job(flags.job, templates);
  const Results results = open_results(common, templates);
  const std::array gpus = {results.choose_gpu(flags.first), results.choose_gpu(flags.second)};
  if (gpus[0] == gpus[1]) throw bad_input("both names are of " + describe(gpus[0]));

  std::vector<std::string> texts;
  Json list = Json::array();
  Json all_rounders = Json::array();
  const auto show = [&](const Op& op, const std::vector<Comparison>& sizes, bool all_round,
                        Json& json) {
    if (sizes.empty()) return;
    texts.push_back(
        comparison_text(gpus, tune_words(flags.job, op) + results.flags(), op, sizes, all_round));
    for (const Comparison& size : sizes) {
      json.push_back(comparison_json(op, size));
      for (const Side& side : size.sides) {
        if (side.winner) warn_each(doubts_about(op, *side.winner, side.winner->shape()));
      }
    }
  };
  int status = 0;
  for (const Workload& workload : results.workloads(job, {gpus.begin(), gpus.end()})) {
    const Op& op = job.op(workload);
    std::vector<Comparison> sizes = compare_gpus(results, op, gpus, workload);
    if (sizes.empty()) {
      print_error(results.missing({gpus.begin(), gpus.end()}, job, workload).what());
    } else if (flags.job.sizes || flags.job.shapes) {
      keep_sizes(op, sizes, job.shapes);
    }
    if (sizes.empty()) status = static_cast<int>(ErrorKind::no_result);
    show(op, sizes, false, list);
    if (job.names_cache) continue;
    const auto is_shown = [&](const Comparison& size) {
      return contains(sizes, size.problem, &Comparison::problem);
    };
    show(op, filtered(compare_gpus(results, op, gpus, workload, true), is_shown), true,
         all_rounders);
  }
  if (texts.empty()) return status;
  const Json models = Json::array({to_json(gpus[0]), to_json(gpus[1])});
  print(common.json
            ? json_document({{"gpus", models}, {"results", list}, {"all_rounders", all_rounders}})
            : join(texts, "\n"));
  return status;
}

}  // namespace vectune
