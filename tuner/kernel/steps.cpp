#include "tuner/kernel/steps.hpp"

#include "tuner/op/work.hpp"

namespace vectune {
namespace {

constexpr unsigned barrier_bytes = 16;
constexpr unsigned warp_sums_bytes = 32 * sizeof(double);

/// A step with the config's settings.
Step step_from(const Config& config, const std::string& function, const std::string& file) {
  const auto get = [&](std::string_view name) {
    return static_cast<unsigned>(config.number(name));
  };
  return {.function = function,
          .file = file,
          .shape = {.block = get("block"),
                    .tile_bytes = get("block") * get("unroll") * get("vec_bytes"),
                    .waves = get("waves"),
                    .resident = get("resident"),
                    .rows = 1},
          .vec_bytes = static_cast<int>(get("vec_bytes")),
          .unroll = static_cast<int>(get("unroll")),
          .prefetch_kib = static_cast<int>(get("prefetch_kib")),
          .load = config.word("load"),
          .store = config.find("store") != nullptr ? config.word("store") : "default",
          .dependent = config.word("dependent")};
}

/// A step that is not tuned, with 16 bytes a thread.
Step fixed_step(const std::string& function, const std::string& file, unsigned block) {
  return {function, file, {.block = block, .tile_bytes = 16 * block, .rows = 1}};
}

Step elementwise_step(const Op& op, const Config& config) {
  const std::string& family = config.word("kernel");
  Step step = step_from(config, family, family + ".cuh");
  if (family == "async" || family == "bulk") {
    step.shape.staging_bytes =
        op.formula.inputs() * step.shape.tile_bytes + (family == "bulk" ? barrier_bytes : 0);
  }
  return step;
}

std::vector<Step> producer_steps(const RowSum& how, const Config& config) {
  const std::string file = "producers.cuh";
  Step producers = step_from(config, how.is_atomic() ? "add_rows" : "store_rows", file);
  producers.shape.rows = how.rows;
  producers.store = "default";
  if (how.is_atomic()) return {fixed_step("zero_sum", file, 256), producers};
  return {producers, step_from(config, "sum_stored_rows", file)};
}

/// A step of `sum` that runs on at most so many blocks.
Step summing(Step step, unsigned most_blocks) {
  step.shape.staging_bytes = warp_sums_bytes;
  step.shape.most_blocks = most_blocks;
  return step;
}

std::vector<Step> sum_steps(const Config& config) {
  const std::string file = "sum.cuh";
  const std::string& family = config.word("kernel");
  if (family == "single") return {summing(step_from(config, "sum_alone", file), 1)};
  std::vector<Step> steps;
  if (family == "ticket") {
    steps = {summing(fixed_step("reset_tickets", file, 32), 1),
             summing(step_from(config, "sum_with_tickets", file), most_partial_sums)};
  } else {
    steps = {summing(step_from(config, "sum_blocks", file), most_partial_sums),
             summing(fixed_step("sum_partials", file, 512), 1)};
  }
  if (config.word("overlap") == "on") steps.back().dependent = "wait";
  return steps;
}

}  // namespace

std::vector<Step> steps_of(const Op& op, const Config& config) {
  if (op.kind == Op::Kind::sum) return sum_steps(config);
  if (op.row_sum.producers != RowSum::Producers::none) return producer_steps(op.row_sum, config);
  return {elementwise_step(op, config)};
}

std::size_t main_step(const Op& op, const Config& config) {
  return op.row_sum.is_atomic() || config.word("kernel") == "ticket" ? 1 : 0;
}

std::optional<Step> view_step(const Op& op) {
  if (op.kind == Op::Kind::sum) return std::nullopt;
  Step step = fixed_step("skewed", "skewed.cuh", 256);
  step.prefetch_kib = 1024;
  step.shape.resident = 1536;
  return step;
}

bool takes_any_alignment(const Op& op, const Config& config) {
  return op.kind == Op::Kind::sum || config.word("kernel") == "skewed";
}

}  // namespace vectune
