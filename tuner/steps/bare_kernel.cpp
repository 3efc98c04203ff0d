#include <fmt/format.h>

#include "tuner/codegen/source_text.hpp"
#include "tuner/steps/dispatch_code.hpp"
#include "tuner/steps/excerpt.hpp"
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
      fmt::format("  block = {}, grid = {}", shape.block, grid_formula(shape, dtype))};
  if (shape.staging_bytes + shape.resident > 0)
    lines.push_back(fmt::format("  dynamic shared memory = {} bytes", shape.staging_bytes));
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

std::vector<std::string> bare_introduction(const SteppedOp& op, const Config& config, Dtype dtype) {
  const HostCode host = op.host_code(dtype);
  std::vector<std::string> lines = host.summary;
  if (lines.size() == 2 && op.is_pointwise && lines[0].size() + lines[1].size() < 96)
    lines = {lines[0] + lines[1].substr(1)};
  if (op.variant)
    lines.back() += fmt::format(" {} is {}.", op.variant->parameter, op.variant->value);
  lines.emplace_back("Written by vectune " VECTUNE_VERSION ". Needs C++17, sm_75 and no header.");
  if (op.is_pointwise) lines.back() += " An output may be an input.";
  if (gets_fallback(op, config)) {
    lines.push_back(fmt::format("Arrays that are not aligned to {} bytes are correct, but slow.",
                                config.number("vec_bytes")));
  } else if (op.view_step(config)) {
    lines.push_back(fmt::format(
        "The arrays must be aligned to 32 bytes, and n be a multiple of {}.", op.size_multiple));
  }
  if (op.has_scratch()) lines.push_back(host.scratch_note);
  return lines;
}

/// The signature's names, but for those that the kernel's body has a use for.
std::vector<std::string> kernel_names(const Op& op, const Step& step) {
  std::vector<std::string> names = parameter_names(op);
  for (std::string& name : names) {
    if (name != step.function && !is_among(name, "v i thread do_element is_aligned")) continue;
    std::string free = name;
    while (contains(names, free)) free += '_';
    name = free;
  }
  return names;
}

std::string bits_type(Dtype dtype) {
  if (element_bytes(dtype) == 2) return "unsigned short";
  return element_bytes(dtype) == 4 ? "unsigned" : "unsigned long long";
}

std::string arrays_of(const Op& op, const std::vector<std::string>& names,
                      const std::string& type) {
  std::vector<std::string> fields;
  const auto add_list = [&](bool (Operand::*has_role)() const) {
    std::vector<std::string> items = in_kernel_order(op, names, has_role);
    if (items.empty()) items.emplace_back();
    items.front().insert(0, "{");
    items.back() += '}';
    append(fields, items);
  };
  add_list(&Operand::is_read);
  add_list(&Operand::is_written);
  fields.emplace_back("n");
  if (op.has_scratch() || op.formula.scalars > 0)
    fields.emplace_back(op.has_scratch() ? "workspace" : "nullptr");
  if (op.formula.scalars > 0) add_list(&Operand::is_scalar);
  return join(wrapped(fmt::format("  const Arrays<{}> v{{", type), fields, "};"), "\n") + '\n';
}

std::string alignment_test(const Op& op, const std::vector<std::string>& names, int bytes) {
  if (!op.is_pointwise || names.size() > 3 || op.formula.scalars > 0 || join(names, "").size() > 12)
    return fmt::format("is_aligned(v, {})", bytes);
  return fmt::format("(size_t({})) % {} == 0", join(names, ") | size_t("), bytes);
}

}  // namespace

std::string SteppedOp::bare_kernel(const Dispatch& dispatch, const std::string& called) const {
  const Dtype dtype = dispatch.workload.dtype;
  const Config& config = dispatch.ranges.front().config;
  const std::string scope = called + "_detail";
  const std::string op_struct = op_struct_name(dispatch);
  const std::vector<Step> all = steps(config);
  Excerpt excerpt(templates, Excerpt::Form::bare);
  excerpt.add(*this, dtype, op_struct);
  std::string head = comment(bare_introduction(*this, config, dtype));
  std::string kernels;
  std::string global_names;  // For a launch from C++, and for NVRTC's name expressions.
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Step& step = all[i];
    const std::string tuned = entry_name("Tuned", i);
    head += comment(
        {fmt::format("{} {}({}, n{}), where n is a 64-bit integer above 0, with",
                     i == 0 ? "Launch" : "Then launch", entry_name(called, i),
                     join(parameter_names(*this), ", "), has_scratch() ? ", workspace" : "")});
    head += comment(launch_formula(step, dtype));
    excerpt.add(step, tuned);
    global_names += fmt::format("using {}::{};\n", scope, entry_name(called, i));

    const std::vector<std::string> names = kernel_names(*this, step);
    std::vector<std::string> parameters = declared_parameters(*this, dtype, bits_type(dtype));
    for (std::size_t k = 0; k < names.size(); ++k)
      parameters[k].replace(parameters[k].rfind(' ') + 1, std::string::npos, names[k]);
    const std::string call = fmt::format("{}<{}, {}>(v)", step.function, op_struct, tuned);
    kernels += fmt::format(
        "extern \"C\" __global__ void __launch_bounds__({})\n{}\n{}{}}}\n\n", step.shape.block,
        join(wrapped(entry_name(called, i) + '(', parameters, ") {"), "\n"),
        arrays_of(*this, names, op_struct),
        gets_fallback(*this, config)
            ? with_fallback(step, alignment_test(*this, names, step.vec_bytes), call)
            : "  " + call + ";\n");
  }
  if (gets_fallback(*this, config)) excerpt.add_file("alignment.cuh");

  // In the namespace the kernels need no prefixes, but must not take a name that is in use there.
  std::string code = excerpt.text(kernels, {});
  const std::string close = fmt::format("}}  // namespace {}\n", scope);
  const std::size_t first = code.rfind(fmt::format(
      "extern \"C\" __global__ void __launch_bounds__({})\n{}(", all.front().shape.block, called));
  if (count_name(lines_of(code.substr(0, first)), called) == 0) {
    code += close + global_names;
  } else {
    std::string outside = code.substr(first, code.size() - first - 1);
    replace_all(outside, ") {\n  const Arrays",
                fmt::format(") {{\n  using namespace {};\n  const Arrays", scope));
    code = code.substr(0, first) + close + '\n' + outside;
  }
  return fmt::format(
      "{}{}\nnamespace {} {{\n\n{}", head,
      comment(filtered(dispatch.provenance, [](const std::string& line) { return !line.empty(); })),
      scope, code);
}

}  // namespace vectune
