#include "src/bench/baselines.hpp"

#include <fmt/format.h>

namespace vectune {
namespace {

constexpr unsigned block = 256;
constexpr std::uint64_t vector_bytes = 16;

Plan plan_of(const Templates& templates, const std::string& kernel, const PlannedLaunch& launch) {
  return {.unit = {.source = templates.amalgamate({"passes.cuh"}), .kernels = {kernel}},
          .launches = {launch}};
}

}  // namespace

Plan empty_plan(const Templates& templates) { return plan_of(templates, "empty_pass", {}); }

std::vector<Plan> pass_plans(const Op& op, const Problem& problem, bool writes) {
  const std::vector<Array> arrays = op.arrays(problem);
  PlannedLaunch launch{.block = {block, 1, 1}};
  std::uint64_t longest = 0;
  for (int i = 0; i < std::ssize(arrays); ++i) {
    if (!(writes ? arrays[i].is_written() : arrays[i].is_read())) continue;
    const std::uint64_t vectors = arrays[i].bytes() / vector_bytes;
    launch.pass_array(i);
    launch.pass_word(vectors);
    longest = std::max(longest, vectors);
  }
  if (longest == 0) return {};
  std::vector<Plan> plans;
  for (const std::uint64_t unroll : {1, 2, 4}) {
    launch.grid[0] = static_cast<unsigned>((longest - 1) / (block * unroll) + 1);
    plans.push_back(plan_of(
        op.templates,
        fmt::format("{}_pass<{}, {}>", writes ? "write" : "read", launch.words.size() / 2, unroll),
        launch));
  }
  return plans;
}

}  // namespace vectune
