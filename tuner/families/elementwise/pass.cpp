#include "tuner/families/elementwise/pass.hpp"

namespace vectune {

std::vector<Step> PassOp::steps(const Config& config) const {
  constexpr unsigned barrier_bytes = 16;
  const std::string& kernel = config.word("kernel");
  Step step = tuned_step(config, kernel, kernel + ".cuh");
  if (kernel == "async" || kernel == "bulk") {
    step.shape.staging_bytes =
        formula.inputs() * step.shape.tile_bytes + (kernel == "bulk" ? barrier_bytes : 0);
  }
  return {step};
}

std::optional<Step> PassOp::view_step(const Config& config) const {
  if (config.word("kernel") == "skewed") return std::nullopt;
  Step step = fixed_step("skewed", "skewed.cuh", 256);
  step.prefetch_kib = 1024;
  step.shape.resident = 1536;
  return step;
}

SpaceDefinition space_with_facts(const Op& op, const std::string& file, int layout, int producers) {
  SpaceDefinition definition = op.templates.space_definition(file);
  definition.facts = {{{"inputs"}, op.formula.inputs()},
                      {{"outputs"}, op.formula.outputs()},
                      {{"layout", {"separate", "planar", "interleaved"}}, layout},
                      {{"producers", {"none", "store", "atomic", "vector_atomic"}}, producers}};
  return definition;
}

}  // namespace vectune
