#include "src/export/bare_kernel.hpp"

#include <fmt/format.h>

#include "tuner/codegen/source_text.hpp"
#include "tuner/steps/dispatch_code.hpp"
#include "tuner/steps/signature.hpp"

namespace vectune {
namespace {

std::string grid_formula(const Shape& shape, Dtype dtype) {
  if (shape.most_blocks == 1) return "1";
  std::string tiles =
      fmt::format("{}ceil(n / {})", shape.rows > 1 ? fmt::format("{} * ", shape.rows) : "",
                  shape.tile_bytes / element_bytes(dtype));
  if (shape.waves == 0) return tiles;
  return fmt::format("min({}, {} * SMs * the blocks that an SM holds at once{})", tiles,
                     shape.waves,
                     shape.most_blocks != 0 ? fmt::format(", {}", shape.most_blocks) : "");
}

std::vector<std::string> launch_formula(const Step& step, Dtype dtype) {
  const Shape& shape = step.shape;
  std::vector<std::string> lines = {
      fmt::format("  block = {}", shape.block), "  grid = " + grid_formula(shape, dtype),
      fmt::format("  dynamic shared memory = {} bytes", shape.staging_bytes)};
  if (shape.resident != 0) {
    lines.back() += " at least. To cap residency as it was tuned:";
    lines.push_back(fmt::format(
        "    {} on sm_75, {} on sm_80, {} on sm_86, sm_89 and sm_120, {} on sm_90 and sm_100",
        shared_bytes_on(shape, 75), shared_bytes_on(shape, 80), shared_bytes_on(shape, 86),
        shared_bytes_on(shape, 90)));
  }
  if (step.is_dependent()) {
    lines.emplace_back(
        "  programmatic stream serialization allowed, but only if built for sm_90 or later");
  }
  return lines;
}

/// Whether the kernel needs, and can have, a slow path for arrays that its vectors do not suit.
bool gets_fallback(const SteppedOp& op, const Config& config) {
  return op.view_step(config) && op.size_multiple == 1;
}

std::vector<std::string> introduction(const SteppedOp& op, const Config& config, Dtype dtype) {
  const HostCode host = op.host_code(dtype);
  std::vector<std::string> lines = host.summary;
  if (op.variant)
    lines.back() += fmt::format(" {} is {}.", op.variant->parameter, op.variant->value);
  append(lines, {"", "Written by vectune " VECTUNE_VERSION ". Needs C++17 and no header."});
  if (op.is_pointwise) lines.back() += " An output may be an input.";
  if (gets_fallback(op, config)) {
    lines.push_back(fmt::format("Arrays that are not aligned to {} bytes are correct, but slow.",
                                config.number("vec_bytes")));
  } else if (op.view_step(config)) {
    lines.push_back(fmt::format(
        "The arrays must be aligned to 32 bytes, and n be a multiple of {}.", op.size_multiple));
  }
  if (op.has_scratch()) lines.push_back(host.scratch_note);
  lines.emplace_back();
  return lines;
}

constexpr std::string_view kernel_pattern = R"(
extern "C" __global__ void __launch_bounds__({0}::{1}::block)
{2}({3}) {{
  using Element = {0}::Element;
  {4}::run({0}::Arrays<{0}::{5}>{6});
}}
)";

}  // namespace

std::string entry_name(const std::string& name, std::size_t step) {
  return step == 0 ? name : fmt::format("{}_{}", name, step + 1);
}

std::string bare_kernel(const Dispatch& dispatch, const std::string& name) {
  const SteppedOp& op = stepped(*dispatch.op);
  const Dtype dtype = dispatch.workload.dtype;
  const Config& config = dispatch.ranges.front().config;
  const std::string scope = name + "_detail";
  const std::string arithmetic = op_struct_name(dispatch);
  std::vector<std::string> files = op.files_before_arithmetic(dtype);
  std::string head = comment(introduction(op, config, dtype));
  std::string structs = fmt::format("using Element = {}::Element;\n\n{}", type_struct(dtype),
                                    op.arithmetic(dtype, arithmetic));
  std::string kernels;
  const std::vector<Step> steps = op.steps(config);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const std::string tuned = entry_name("Tuned", i);
    head += comment(
        {fmt::format("{} {}({}, n{}), where n is a 64-bit integer above 0, with",
                     i == 0 ? "Launch" : "Then launch", entry_name(name, i),
                     join(parameter_names(op), ", "), op.has_scratch() ? ", workspace" : "")});
    head += comment(launch_formula(steps[i], dtype));
    files.push_back(steps[i].file);
    structs += '\n' + step_struct(steps[i], tuned);
    kernels += fmt::format(
        kernel_pattern, scope, tuned, entry_name(name, i),
        join(declared_parameters(op, dtype, scope + "::Element"), ",\n    "),
        fmt::format(gets_fallback(op, config) ? fmt::runtime("{0}::AtAnyAlignment<{0}::{1}>")
                                              : fmt::runtime("{0}::{1}"),
                    scope, tuned),
        arithmetic, arrays_initializer(op));
  }
  if (gets_fallback(op, config)) files.emplace_back("any_alignment.cuh");
  return fmt::format("{0}//\n{1}\nnamespace {2} {{\n\n{3}{4}\n}}  // namespace {2}\n{5}", head,
                     comment(dispatch.provenance), scope, op.templates.amalgamate(files), structs,
                     kernels);
}

}  // namespace vectune
