#include "src/export/bare_kernel.hpp"

#include <fmt/format.h>

#include "src/export/dispatch_code.hpp"
#include "src/export/signature.hpp"
#include "src/export/source_text.hpp"
#include "tuner/core/text.hpp"
#include "tuner/kernel/code.hpp"
#include "tuner/op/work.hpp"

namespace vectune {
namespace {

/// Shared memory an SM, in KiB, from the CUDA programming guide's table of compute capabilities.
unsigned shared_kib_per_sm(int arch) {
  if (arch < 80) return 64;
  if (arch == 80 || arch == 87) return 164;
  return arch < 90 || arch >= 120 ? 100 : 228;
}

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
bool gets_fallback(const Op& op, const Config& config) {
  return !takes_any_alignment(op, config) && op.row_sum.producers == RowSum::Producers::none;
}

std::vector<std::string> introduction(const Dispatch& dispatch) {
  const Op& op = dispatch.op;
  const Config& config = dispatch.ranges.front().config;
  std::vector<std::string> lines = what_it_computes(op);
  if (op.kind == Op::Kind::sum_rows) lines.back() += fmt::format(" k is {}.", op.row_sum.rows);
  lines.insert(lines.end(),
               {"", "Written by vectune " VECTUNE_VERSION ". Needs C++17 and no header."});
  if (op.kind == Op::Kind::expression) lines.back() += " An output may be an input.";
  if (gets_fallback(op, config)) {
    lines.push_back(fmt::format("Arrays that are not aligned to {} bytes are correct, but slow.",
                                config.number("vec_bytes")));
  } else if (!takes_any_alignment(op, config)) {
    lines.emplace_back("The arrays must be aligned to 32 bytes, and n be a multiple of 16.");
  }
  if (needs_workspace(op)) {
    lines.push_back(op.kind == Op::Kind::sum ? fmt::format("The workspace has {} bytes.",
                                                           workspace_bytes({dispatch.workload}))
                                             : "The workspace is as large as `rows`.");
  }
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

unsigned shared_bytes_on(const Shape& shape, int arch) {
  return shared_bytes(shape, shared_kib_per_sm(arch) * 1024, arch < 80 ? 0 : 1024);
}

std::string entry_name(const std::string& name, std::size_t step) {
  return step == 0 ? name : fmt::format("{}_{}", name, step + 1);
}

std::string bare_kernel(const Templates& templates, const Dispatch& dispatch,
                        const std::string& name) {
  const Op& op = dispatch.op;
  const Dtype dtype = dispatch.workload.dtype;
  const Config& config = dispatch.ranges.front().config;
  const std::string scope = name + "_detail";
  const std::string arithmetic = op_struct_name(dispatch);
  std::vector<std::string> files = op_files(op, dtype);
  std::string head = comment(introduction(dispatch));
  std::string structs = fmt::format("using Element = {}::Element;\n\n{}", type_struct(dtype),
                                    op_struct(op, dtype, arithmetic));
  std::string kernels;
  const std::vector<Step> steps = steps_of(op, config);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const std::string tuned = entry_name("Tuned", i);
    head += comment(
        {fmt::format("{} {}({}, n{}), where n is a 64-bit integer above 0, with",
                     i == 0 ? "Launch" : "Then launch", entry_name(name, i),
                     join(parameter_names(op), ", "), needs_workspace(op) ? ", workspace" : "")});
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
                     comment(dispatch.provenance), scope, templates.amalgamate(files), structs,
                     kernels);
}

}  // namespace vectune
