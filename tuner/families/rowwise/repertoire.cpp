#include "tuner/families/rowwise/repertoire.hpp"

#include <fmt/format.h>

#include "tuner/codegen/source_text.hpp"
#include "tuner/families/rowwise/arithmetic.hpp"
#include "tuner/lang/canonical.hpp"
#include "tuner/steps/fold.hpp"

namespace vectune {
namespace {

const RowOp& row_op_of(const Dispatch& dispatch) {
  return dynamic_cast<const RowOp&>(*dispatch.op);
}

/// Branches that none of the kernels takes.
Facts unused_branches(const std::vector<Tiling>& tilings) {
  const std::map<std::string, bool (*)(const Tiling&)> branches = {
      {"Config::cluster > 1", [](const Tiling& each) { return each.cluster > 1; }},
      {"Team::Config::dependent", [](const Tiling& each) { return each.dependent != "off"; }},
      {"Team::Config::releases", [](const Tiling& each) { return each.dependent == "early"; }},
      {"Team::Config::preload", [](const Tiling& each) { return each.preload; }},
      {"Team::Config::lead > 0", [](const Tiling& each) { return each.lead > 0; }},
      {"is_held", [](const Tiling& each) { return each.keep == "registers"; }},
      {"is_staged", [](const Tiling& each) { return each.keep == "shared"; }}};
  Facts facts;
  for (const auto& [condition, is_taken] : branches) {
    if (std::ranges::none_of(tilings, is_taken)) facts[condition] = false;
  }
  return facts;
}

}  // namespace

std::vector<Turn> turns_of(const Dispatch& dispatch) {
  const RowOp& op = row_op_of(dispatch);
  const Dtype dtype = dispatch.workload.dtype;
  std::vector<Turn> turns;
  for (const Dispatch::Range& range : dispatch.ranges) {
    if (op.fits_width && !range.is_one_width) continue;  // The default config, for any width.
    turns.push_back(
        {conditions_of(range, op.fits_width ? op.axes : std::vector<std::string>{"cols"}),
         tiling_of(op, dtype, range.config, op.fits_width ? range.tuned.back() : 0),
         to_string(range.config)});
  }
  for (const bool aligned : {true, false}) {
    const auto add = [&](const std::string& config, std::int64_t most_vectors) {
      Turn turn{.tiling = tiling_of(op, dtype, op.rules().parse(config), 0, aligned),
                .remark = aligned ? "A general kernel." : "A general kernel, for any alignment."};
      const std::int64_t lanes = turn.tiling.lanes;
      if (op.fits_width && op.anatomy.grain == 0 && lanes > 1)
        turn.conditions.push_back(fmt::format("cols % {} == 0", lanes));
      if (most_vectors != 0)
        turn.conditions.push_back(fmt::format("cols <= {}", most_vectors * lanes));
      turns.push_back(turn);
    };
    if (op.anatomy.reduces && op.anatomy.group == 0)
      add("threads=32,block_rows=8", aligned ? 128 : 512);
    if (op.fits_width || !aligned) add(aligned || op.anatomy.reduces ? "default" : "unroll=4", 0);
  }
  return turns;
}

std::string device_code(const std::vector<const Dispatch*>& dispatches,
                        const std::vector<Tiling>& tilings,
                        const std::vector<std::string>& more_files, const std::string& code) {
  const RowOp& op = row_op_of(*dispatches.front());
  std::vector<std::string> names;
  for (int i = 0; i < std::ssize(op.operands); ++i) {
    const int scalar = i - static_cast<int>(op.formula.arrays.size());
    names.push_back(fmt::format("{} is {}",
                                scalar < 0 ? canonical_array(i) : canonical_scalar(scalar),
                                op.operands[i].name));
  }
  std::vector<std::string> files;
  std::string own = comment({"Here " + join(names, ", ") + '.'});
  for (const Dispatch* dispatch : dispatches) {
    append(files, template_files_of(op, dispatch->workload.dtype));
    own += op_struct(op, dispatch->workload.dtype, op_struct_name(*dispatch)) + '\n';
  }
  append(files, more_files);
  const Facts facts = unused_branches(tilings);
  own = text_of(folded(lines_of(own), facts)) + code;
  Words roots = {"Usual", "UsualSweep"};
  for (const std::string& line : lines_of(own + kernel_body(op, "", ""))) {
    for (const std::string& name : names_in(line)) roots.insert(name);
  }
  const Lines lines = folded(lines_of(op.templates.amalgamate(files)), facts);
  return text_of(pruned(lines, roots)) + own;
}

Parameters::Parameters(const Op& op, Dtype dtype, bool is_bare) {
  std::vector<std::string> names = parameter_names(op);
  std::map<std::string, std::string> passed;
  for (std::size_t i = 0; i < op.signature.size(); ++i) {
    const Operand& each = op.signature[i];
    const std::string name = names[i];
    if (each.is_scalar()) {
      declared.push_back(fmt::format("{} {}", each.cpp_type(dtype), passed[each.name] = name));
      continue;
    }
    declared.push_back(fmt::format("{}{}* {}", each.is_written() ? "" : "const ",
                                   is_bare ? "void" : each.cpp_type(dtype), name));
    std::string stride = "1";
    if (!each.stride.empty()) {
      for (stride = name + "_stride"; contains(names, stride);) stride += 's';
      declared.push_back("size_t " + names.emplace_back(stride));
    }
    passed[each.name] = fmt::format("{{{}, {}}}", name, stride);
  }
  for (const std::string& axis : op.axes) declared.push_back("size_t " + axis);
  for (const Operand& each : filtered(op.operands, &Operand::is_array))
    arguments.push_back(passed[each.name]);
  if (op.axes.size() == 1) arguments.emplace_back("1");
  append(arguments, op.axes);
  for (const Operand& each : filtered(op.operands, &Operand::is_scalar))
    arguments.push_back(passed[each.name]);
}

std::vector<std::string> summary_of(const RowOp& op) {
  std::vector<std::string> lines = {
      fmt::format("For {}{}:", op.fits_width ? "each of rows x cols" : "each i < n",
                  op.precise ? ", with fast math" : "")};
  for (const std::string& line : split(op.text, '\n')) lines.push_back("  " + line);
  if (op.fits_width)
    lines.emplace_back("A stride is the number of elements from one row to the next.");
  for (const int divisor : op.anatomy.divisors)
    lines.push_back(fmt::format("cols must be a multiple of {}.", divisor));
  return lines;
}

}  // namespace vectune
