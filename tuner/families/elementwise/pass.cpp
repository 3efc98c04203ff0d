#include "tuner/families/elementwise/pass.hpp"

namespace vectune {

std::vector<std::string> PassOp::specimens() const {
  const std::string plain =
      "kernel=plain,vec_bytes=8,unroll=2,block=96,waves=0,resident=0,prefetch_kib=0,";
  const std::string staged =
      ",vec_bytes=16,unroll=3,block=64,waves=2,resident=512,prefetch_kib=512,load=default,";
  return {plain + "load=nc,store=cs,dependent=off",
          plain + "load=cg,load1=cs,load2=na,load3=default,store=wt,dependent=wait,order=backward",
          "kernel=async" + staged + "store=na,dependent=off",
          "kernel=bulk" + staged + "store=bulk,dependent=early",
          "kernel=skewed" + staged + "store=default,dependent=off"};
}

std::vector<Step> PassOp::steps(const Config& config) const {
  constexpr unsigned barrier_bytes = 16;
  const std::string& kernel = config.word("kernel");
  Step step = tuned_step(config, kernel, kernel + ".cuh");
  // PTX allows .nc only on memory that the kernel does not write, and an output may be an input.
  if (is_pointwise) std::ranges::replace(step.loads, std::string("nc"), std::string("default"));
  // Hints for inputs that do not exist would tell equal kernels apart.
  for (std::size_t k = std::max(formula.inputs(), 1); k < step.loads.size(); ++k)
    step.loads[k] = step.loads[k - 1];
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
                      {{"in_place"}, op.is_pointwise ? 1 : 0},
                      {{"layout", {"separate", "planar", "interleaved"}}, layout},
                      {{"producers", {"none", "store", "atomic", "vector_atomic"}}, producers}};
  return definition;
}

}  // namespace vectune
