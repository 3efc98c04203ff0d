#include "src/results/results.hpp"

#include <fmt/format.h>

#include "tuner/families/table.hpp"
#include "tuner/lang/shape.hpp"

namespace vectune {
namespace {

void add_missing_settings(Race& race, const Config& defaults) {
  for (Standing& standing : race.standings) {
    std::vector<Setting>& settings = standing.config.settings;
    for (std::size_t i = 0; i < defaults.settings.size(); ++i) {
      if (standing.config.find(defaults.settings[i].name) != nullptr) continue;
      settings.insert(settings.begin() + static_cast<std::ptrdiff_t>(i), defaults.settings[i]);
    }
  }
}

std::string source_of(const Op* op, const Workload& workload) {
  return op != nullptr ? op->source_fingerprint(workload.dtype) : "";
}

std::vector<Winner> as_of_today(const Op* op, std::vector<Winner> winners) {
  if (op == nullptr) return winners;
  std::erase_if(winners,
                [&](const Winner& each) { return each.shape().size() != op->axes.size(); });
  for (Winner& winner : winners) {
    add_missing_settings(winner.verdict.race, op->default_config());
    if (winner.cross) add_missing_settings(*winner.cross, op->default_config());
    for (Race& race : winner.states) add_missing_settings(race, op->default_config());
    winner.stale |= op->is_general
                        ? !op->completed(winner.best().config)
                        : !op->revived(winner.best().config, {winner.problem(), winner.gpu().arch});
  }
  return winners;
}

std::string list_gpus(const std::vector<GpuModel>& gpus) {
  std::string text;
  for (const GpuModel& gpu : gpus) text += "\n  " + describe(gpu);
  return text;
}

}  // namespace

Results::Results(const Templates& templates, std::optional<Store> local, bool with_shipped,
                 std::string flags, std::function<std::optional<GpuModel>()> local_gpu)
    : templates_(templates),
      local_(std::move(local)),
      shipped_(with_shipped ? std::optional(Store::shipped()) : std::nullopt),
      catalog_(this->local(), shipped_ ? &*shipped_ : nullptr),
      flags_(std::move(flags)),
      local_gpu_(std::move(local_gpu)) {}

const Op* Results::find_op(const std::string& key) const {
  if (!ops_.contains(key)) ops_[key] = op_with_key(key, templates_);
  return ops_[key].get();
}

std::string Results::title_of(const std::string& key) const {
  const Op* op = find_op(key);
  return op != nullptr ? op->title : key;
}

std::vector<Winner> Results::winners(const Op* op, const GpuModel& gpu,
                                     const Workload& workload) const {
  return as_of_today(op, catalog_.winners(gpu, workload, source_of(op, workload)));
}

std::vector<Winner> Results::all_rounders(const Op* op, const GpuModel& gpu,
                                          const Workload& workload) const {
  return as_of_today(op, catalog_.all_rounders(gpu, workload, source_of(op, workload)));
}

std::vector<Winner> Results::answers(const Job& job, const GpuModel& gpu,
                                     const Workload& workload) const {
  const Op* op = &job.op(workload);
  const std::string source = source_of(op, workload);
  std::vector<Winner> found = as_of_today(op, catalog_.winners(gpu, workload, source));
  if (job.names_cache) return found;
  const std::vector<Winner> others = as_of_today(op, catalog_.all_rounders(gpu, workload, source));
  for (Winner& winner : found) {
    std::optional<Winner> other = winner_at(others, winner.shape());
    if (!other) continue;
    // A local result comes before a shipped one, and a sound one before any other.
    const auto rank = [](const Winner& each) {
      return std::tuple(each.origin, each.stale, each.failed);
    };
    if (rank(*other) <= rank(winner)) winner = std::move(*other);
  }
  return found;
}

void Results::require_any() const {
  if (catalog_.gpus().empty())
    throw Error(ErrorKind::no_result,
                "there are no results yet: run `vectune tune" + flags_ + "` on a GPU");
}

std::vector<GpuModel> Results::choose_gpus(const std::optional<std::string>& pattern) const {
  if (const auto here = pattern ? std::nullopt : local_gpu_()) return {*here};
  require_any();
  const std::vector<GpuModel> known = catalog_.gpus();
  auto chosen =
      filtered(known, [&](const GpuModel& gpu) { return !pattern || matches(gpu, *pattern); });
  if (chosen.empty()) {
    throw Error(ErrorKind::no_result,
                fmt::format("no results for a GPU named {}. There are results for:{}",
                            quote(*pattern), list_gpus(known)));
  }
  return chosen;
}

GpuModel Results::choose_gpu(const std::optional<std::string>& pattern) const {
  const std::vector<GpuModel> gpus = choose_gpus(pattern);
  if (gpus.size() == 1) return gpus.front();
  // "H200" is also a part of "H200 NVL".
  const auto named =
      filtered(gpus, [&](const GpuModel& gpu) { return is_whole_name(gpu, pattern.value_or("")); });
  if (named.size() == 1) return named.front();
  throw bad_input(
      fmt::format("{}. Name one of these{}:{}",
                  pattern ? quote(*pattern) + " matches several GPUs" : "there is no local GPU",
                  pattern ? "" : " with --gpu", list_gpus(gpus)));
}

std::vector<Workload> Results::workloads(const Job& job, const std::vector<GpuModel>& gpus) const {
  std::vector<Workload> all = job.workloads();
  if (!job.has_any_variant()) return all;
  std::vector<Workload> stored;
  for (const GpuModel& gpu : gpus) append(stored, catalog_.workloads(gpu));
  std::vector<Workload> chosen;
  // They come in runs of every variant. A run with no result keeps one, to be reported as missing.
  const int count = job.ops.back()->variant->value;
  for (auto run = all.begin(); run != all.end(); run += count) {
    const auto tuned = filtered<Workload>(
        {run, run + count}, [&](const Workload& each) { return contains(stored, each); });
    append(chosen, tuned.empty() ? std::vector{run[1]} : tuned);
  }
  return chosen;
}

Error Results::missing(const std::vector<GpuModel>& gpus, const Job& job,
                       const Workload& workload) const {
  const Op& op = job.op(workload);
  std::string flags =
      op.flags + (job.names_cache ? flags_of(workload) : " --dtype " + name_of(workload.dtype));
  if (op.fits_width)
    flags += ' ' + (job.shapes.empty() ? "--shapes ROWSxCOLS" : shapes_flag(job.shapes));
  std::string text = fmt::format("no result for {} on:{}\nRun `vectune tune{}{}` on that GPU",
                                 describe(op.title, workload), list_gpus(gpus), flags, flags_);
  const auto others = filtered(catalog_.gpus(), [&](const GpuModel& gpu) {
    return contains(catalog_.workloads(gpu), workload);
  });
  if (!others.empty()) text += ", or ask for one of these with --gpu:" + list_gpus(others);
  return {ErrorKind::no_result, text};
}

std::vector<std::string> doubts_about(const Op& op, const Winner& winner, const Extents& shape) {
  const Problem& tuned = winner.problem();
  const std::string subject = describe(op.title, tuned) +
                              (winner.states.empty() ? "" : " (the all-rounder)") + " on " +
                              one_line(winner.gpu().name);
  std::vector<std::string> doubts;
  if (winner.stale) {
    doubts.push_back(
        fmt::format("{} is stale: the kernel source{} has changed since. Tune it again", subject,
                    op.job.empty() ? "" : " or its job"));
  }
  if (winner.failed) {
    doubts.push_back(
        subject +
        " was wrong or crashed when it last ran. Do not use it: tune it again with --force");
  }
  const auto is_near = [](std::uint64_t asked, std::uint64_t measured) {
    return asked <= 2 * measured && (asked == 0 || 2 * asked >= measured);
  };
  if (!std::ranges::equal(shape, winner.shape(), is_near)) {
    doubts.push_back(
        fmt::format("{} is the nearest result, more than a factor of two away. Tune with {}",
                    subject, shapes_flag({shape})));
  }
  const Target target{problem_at(tuned.workload, shape), winner.gpu().arch};
  if (const auto misfit = op.misfit(winner.best().config, target, winner.stale))
    doubts.push_back(*misfit);
  for (const std::string& warning : winner.verdict.race.warnings)
    doubts.push_back(fmt::format("when {} was measured, {}", subject, one_line(warning)));
  return doubts;
}

}  // namespace vectune
