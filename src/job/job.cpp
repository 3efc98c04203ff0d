#include "src/job/job.hpp"

#include <fmt/format.h>

#include <charconv>
#include <filesystem>

#include "tuner/lang/shape.hpp"

namespace vectune {
namespace {

constexpr Seconds longest_duration = std::chrono::hours(24 * 30);
constexpr double most_points_to_walk = 1e7;

template <class T>
std::vector<T> parse_list(std::string_view text, T (*parse)(std::string_view)) {
  std::vector<T> items;
  for (const std::string& piece : split(text, ',')) add_once(items, parse(piece));
  return items;
}

std::string axes_text(const Job& job) { return "this op has the axes " + join(job.axes(), " x "); }

std::vector<Extents> sizes_of(const Job& job, std::string_view text) {
  if (job.axes().size() > 1)
    throw bad_input(axes_text(job) + ", so it takes shapes or --shapes, not sizes");
  const std::vector<std::uint64_t> sizes = parse_sizes(text);
  if (sizes.size() > Job::max_shapes) {
    throw bad_input(fmt::format("{} sizes are over the limit of {} for one job", sizes.size(),
                                Job::max_shapes));
  }
  return mapped(sizes, [](std::uint64_t n) { return Extents{n}; });
}

void set_shapes(Job& job, const JobFlags& flags) {
  if (int{flags.sizes.has_value()} + int{flags.shapes.has_value()} + int{flags.n.has_value()} > 1)
    throw bad_input("give only one of --sizes, --shapes and -n");
  const bool has_one_axis = job.axes().size() == 1;
  if (flags.sizes) set_job_key(job, "sizes", *flags.sizes);
  if (flags.shapes) set_job_key(job, "shapes", *flags.shapes);
  if (flags.n) set_job_key(job, has_one_axis ? "sizes" : "shapes", *flags.n);
  if (job.shapes.empty() && has_one_axis) set_job_key(job, "sizes", flags.default_sizes);
}

bool has_a_point(const Space& space, const Config& usual) {
  Rng rng;
  bool found = space.point_of(usual) || space.sample(rng).has_value();
  if (!found && space.unconstrained_size() <= most_points_to_walk) {
    space.for_each([&](const Point&) { return !(found = true); });
  }
  return found;
}

}  // namespace

std::vector<Workload> Job::workloads() const {
  std::vector<Workload> all;
  for (const Dtype dtype : dtypes) {
    for (const Cache cache : caches) {
      for (const OpPtr& each : ops) all.push_back({each->key, dtype, cache});
    }
  }
  return all;
}

std::vector<Problem> Job::problems() const {
  std::vector<Problem> all;
  for (const Workload& workload : workloads()) {
    for (const Extents& shape : shapes) {
      const Problem problem = problem_at(workload, shape);
      if (!skipped.contains(problem)) all.push_back(problem);
    }
  }
  return all;
}

Job Job::part(Shard shard) const {
  Job part = *this;
  const std::vector<Problem> all = problems();
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i % shard.count != shard.index) part.skipped.insert(all[i]);
  }
  return part;
}

Shard parse_shard(std::string_view text) {
  const std::vector<std::string> sides = split(text, '/');
  const std::int64_t index = parse_integer(sides.front()).value_or(-1);
  const std::int64_t count = parse_integer(sides.back()).value_or(0);
  if (sides.size() != 2 || index < 0 || index >= count)
    throw bad_input("--shard takes I/N, with I from 0 to N - 1, not " + quote(text));
  return {static_cast<std::size_t>(index), static_cast<std::size_t>(count)};
}

Seconds parse_duration(std::string_view text) {
  static const std::map<std::string, double> seconds_in = {
      {"", 1}, {"ms", 1e-3}, {"s", 1}, {"sec", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
  const std::string_view typed = trim(text);
  double count = 0;
  const auto [rest, error] = std::from_chars(typed.data(), typed.data() + typed.size(), count);
  const auto unit = seconds_in.find(lowercase(trim(typed.substr(rest - typed.data()))));
  if (error != std::errc() || unit == seconds_in.end()) {
    throw bad_input(quote(text) + " is not a duration: write it as 500ms, 60s, 2m or 1h");
  }
  const Seconds duration(count * unit->second);
  if (!(duration.count() > 0 && duration.count() <= longest_duration.count())) {
    throw bad_input("the duration " + quote(text) + " must be above zero and at most 30 days");
  }
  return duration;
}

void set_job_key(Job& job, std::string_view key, std::string_view text) {
  if (key == "dtype") job.dtypes = parse_list(text, parse_dtype);
  if (key == "cache") job.caches = parse_list(text, parse_cache);
  job.names_cache |= key == "cache";
  if (key == "budget") job.budget = parse_duration(text);
  if (key == "sizes") job.shapes = sizes_of(job, text);
  if (key == "shapes") job.shapes = parse_shapes(text, job.axes(), Job::max_shapes);
}

bool is_cuda_source(std::string_view path) {
  return path.ends_with(".cu") || path.ends_with(".cuh");
}

Job make_job(const JobFlags& flags, const Templates& templates) {
  Job job;
  if (flags.file && is_cuda_source(*flags.file) && std::filesystem::exists(*flags.file)) {
    throw bad_input(
        quote(*flags.file) +
        " is source, which only bench and inspect take. To tune it, name it in a job "
        "file, which `vectune init` drafts: see docs/own-kernels.md. An output file takes -o");
  }
  if (flags.file && !flags.file->ends_with(".toml") && !std::filesystem::exists(*flags.file)) {
    throw bad_input(quote(*flags.file) +
                    " was taken for a job file, and there is none. A list takes commas "
                    "(--sizes 1e6,1e7), an op takes --op, and an output file takes -o");
  }
  if (flags.file) {
    read_job_file(*flags.file, templates, flags, job);
  } else {
    job.ops = ops_of(flags.op, templates);
  }
  if (job.ops.front()->job.empty() &&
      (flags.kernel || (flags.compiler_flags && !flags.any_op_takes_flags)))
    throw bad_input("--kernel and --flags are for your own kernel: name its job or its .cu file");
  if (job.ops.front()->job.empty() && !flags.data.empty())
    throw bad_input("--input and --expect are for your own kernel: name its job");
  if (flags.dtype) set_job_key(job, "dtype", *flags.dtype);
  if (flags.cache) set_job_key(job, "cache", *flags.cache);
  set_shapes(job, flags);
  if (flags.budget) set_job_key(job, "budget", *flags.budget);
  for (const Extents& shape : job.shapes) job.ops.front()->require_shape(shape);
  for (const Workload& workload : job.workloads()) job.op(workload).require_dtype(workload.dtype);
  return job;
}

void require_shapes(const Job& job) {
  if (!job.shapes.empty()) return;
  throw bad_input(fmt::format(
      "{}, and no shape is given: add such as shapes = [\"{}\"] to the job, or give --shapes",
      axes_text(job), format_shape(Extents(job.axes().size(), 256))));
}

void require_configs(const Job& job, int arch) {
  require_shapes(job);
  for (const Problem& problem : job.problems()) {
    const Op& op = job.op(problem.workload);
    const SpaceRules& rules = op.rules();
    op.require_tunable(problem);
    op.arrays(problem);  // Throws for a length that a job gets wrong at this size.
    if (has_a_point(rules.space({problem, arch}, job.edits), rules.default_config())) continue;
    Config first;
    for (const Parameter& edit : job.edits.values)
      first.settings.push_back({edit.name, edit.values.front()});
    const auto objection = rules.objection(rules.complete(first), {problem, arch});
    throw bad_input(fmt::format(
        "the job leaves no config for {}{}. Loosen its constraints or widen its [space]",
        job.describe(problem), objection ? ": " + *objection : ""));
  }
}

}  // namespace vectune
