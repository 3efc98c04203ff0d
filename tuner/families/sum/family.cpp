#include <fmt/format.h>

#include "tuner/families/elementwise/pass.hpp"
#include "tuner/families/family.hpp"

namespace vectune {
namespace {

/// The most blocks, each of which leaves a partial sum in the workspace.
constexpr unsigned most_partial_sums = 8192;
constexpr unsigned workspace_bytes = 32 + sizeof(double) * most_partial_sums;
constexpr unsigned warp_sums_bytes = 32 * sizeof(double);

/// A step that runs on at most so many blocks.
Step summing(Step step, unsigned most_blocks) {
  step.shape.staging_bytes = warp_sums_bytes;
  step.shape.most_blocks = most_blocks;
  return step;
}

class Sum : public SteppedOp {
 public:
  using SteppedOp::SteppedOp;

  Check check(Dtype dtype) const override { return {computes_in(dtype), Program::Shape::total}; }

  std::string arithmetic(Dtype dtype, std::string_view as) const override {
    return fmt::format("struct {} : Sum<{}> {{}};\n", as, type_struct(dtype));
  }

  std::vector<Step> steps(const Config& config) const override {
    const std::string file = "sum.cuh";
    const std::string& kernel = config.word("kernel");
    if (kernel == "single") return {summing(tuned_step(config, "sum_alone", file), 1)};
    std::vector<Step> all;
    if (kernel == "ticket") {
      all = {summing(fixed_step("reset_tickets", file, 32), 1),
             summing(tuned_step(config, "sum_with_tickets", file), most_partial_sums)};
    } else {
      all = {summing(tuned_step(config, "sum_blocks", file), most_partial_sums),
             summing(fixed_step("sum_partials", file, 512), 1)};
    }
    if (config.word("overlap") == "on") all.back().dependent = "wait";
    return all;
  }

  std::size_t main_step(const Config& config) const override {
    return config.word("kernel") == "ticket" ? 1 : 0;
  }

  HostCode host_code(Dtype dtype) const override {
    const std::string bytes = std::to_string(workspace_bytes);
    return {
        .summary =
            {"*out = x[0] + ... + x[n - 1]. Neither `out` nor the workspace need be zeroed."},
        .validity = fmt::format("are_apart(v, v.n * {0}, {0}, {1})", element_bytes(dtype), bytes),
        .if_empty = "v.out[0] ? cudaMemsetAsync(v.out[0], 0, sizeof *v.out[0]{}) : cudaSuccess",
        .torch_class = "_Sum",
        .scratch_parameters = "size_t /*n*/",
        .scratch_bytes = bytes,
        .scratch_note = "The workspace has " + bytes + " bytes.",
        .torch_scratch = bytes};
  }

 private:
  std::vector<std::string> arithmetic_files() const override { return {"sum.cuh"}; }
  std::vector<std::string> kernel_files() const override { return {"sum.cuh"}; }

  std::vector<std::string> specimens() const override {
    const std::string shared =
        ",vec_bytes=8,unroll=3,block=96,waves=2,resident=512,prefetch_kib=512,load=cs,";
    return {"kernel=two_pass" + shared + "overlap=on,dependent=early,order=backward",
            "kernel=two_pass" + shared + "overlap=off,dependent=off",
            "kernel=ticket" + shared + "overlap=on,dependent=off",
            "kernel=single" + shared + "overlap=off,dependent=wait"};
  }

  SpaceDefinition space_definition() const override {
    return space_with_facts(*this, "sum_space.toml");
  }
};

OpPtr sum_op(std::string_view, const Templates& templates) {
  using enum Operand::Role;
  constexpr auto fill = Operand::Fill::summable;
  const std::vector<Operand> operands = {
      {"x", in, "n", fill},
      {"out", out, "1", fill},
      {"workspace", scratch, fmt::format("{} / element_bytes", workspace_bytes), fill}};
  // The check adds the inputs up, and the formula only hands on their total.
  const Formula total{.nodes = {{Operation::input}}, .arrays = {{true, {}}, {false, 0}}};
  return std::make_shared<Sum>(
      Description{.key = "sum",
                  .title = "sum",
                  .name = "sum",
                  .text = "out = the sum of x",
                  .flags = " --op sum",
                  .operands = operands,
                  .signature = signature_of(operands),
                  .formula = {total},
                  .flops_per_element = 1,
                  // One kernel waits for its last block about as long as for a second launch.
                  .launch_count = 2},
      templates);
}

}  // namespace

Family sum_family() {
  return {
      .names = {"sum"},
      .from_request =
          [](const std::string& name, const OpRequest&, const Templates& templates) {
            return std::vector{sum_op(name, templates)};
          },
      .from_key = sum_op,
      .boards = {
          {"vectorsum_v2", "output = the sum of input in fp32", {"sum", Dtype::f32}, 52'428'800}}};
}

}  // namespace vectune
