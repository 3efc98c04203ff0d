#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tuner/codegen/python_text.hpp"
#include "tuner/families/rowwise/repertoire.hpp"

namespace vectune {
namespace {

std::string python_array(const RowOp& op, std::size_t index, const std::string& name) {
  const Formula::Array& array = op.formula.arrays[index];
  std::string text = fmt::format(R"(_Array("{}", "{}")", name, op.anatomy.uses[index]);
  if (array.type) text += fmt::format(", {}", facts_of(*array.type).torch_name);
  if (!array.subscript.has_rows) text += ", has_rows=False";
  if (array.subscript.columns != Subscript::Columns::each)
    text += fmt::format(R"(, columns="{}")", name_of(array.subscript.columns));
  if (array.subscript.size != 0) text += fmt::format(", size={}", array.subscript.size);
  return text + ')';
}

std::string python_turn(const RowOp& op, const Turn& turn, const std::string& op_struct,
                        const std::string& entry) {
  const Tiling& tiling = turn.tiling;
  return fmt::format(R"(            _Turn(  # {}
                holds=lambda rows, cols: {},
                lanes={}, unit={}, units_per_block={}, block={}, cluster={}, shared_bytes={},
                dependent={},
                source=b"""
{}""",
            ),
)",
                     turn.remark, turn.conditions.empty() ? "True" : join(turn.conditions, " and "),
                     tiling.aligned ? tiling.lanes : 1, tiling.unit, tiling.units_per_block,
                     tiling.block, tiling.cluster, tiling.shared_bytes,
                     tiling.dependent != "off" ? "True" : "False",
                     escaped(config_struct(tiling, "Tuned") +
                             kernel_text(op, tiling, "extern \"C\"", entry, op_struct, "Tuned")));
}

/// The public function, and what the runtime needs to know of its parameters.
struct PythonFunction {
  PythonFunction(const RowOp& op, const std::string& called) {
    const PythonNames python = python_names(op);
    const auto name_for = [&](const Operand& each) {
      return python.names[index_in(op.signature, each.name, &Operand::name)];
    };
    // Some array that is given has to say what the shape is.
    const auto tells_shape = [&](const Operand& each) {
      return each.is_array() && is_full(op.formula.arrays[op.array_index(each.name)].subscript);
    };
    const std::vector<Operand> telling = filtered(op.signature, tells_shape);
    const bool is_told = std::ranges::any_of(telling, &Operand::is_read);
    const auto is_optional = [&](const Operand& each) {
      return each.role == Operand::Role::out && (is_told || each.name != telling.front().name);
    };
    const auto place = [&](const Operand& each) {
      return std::to_string(op.array_index(each.name));
    };
    const PythonSignature signature(op.signature, is_optional, name_for);
    optional = mapped(signature.optional, place);
    arrays = mapped(filtered(op.operands, &Operand::is_array), name_for);
    scalars = mapped(filtered(op.operands, &Operand::is_scalar), name_for);
    text = fmt::format(
        "def {}({}):\n    \"\"\"{}\"\"\"\n    _tensors = _OP.call({}, {})\n    return "
        "_tensors[{}]\n",
        called, join(signature.parameters, ", "), escaped(one_line(op.text) + python.note),
        tuple_of(arrays), tuple_of(scalars),
        join(mapped(signature.returned, place), "], _tensors["));
  }

  std::vector<std::string> arrays, scalars;  ///< In the kernels' order.
  std::vector<std::string> optional;         ///< Places among the arrays.
  std::string text;
};

}  // namespace

std::string RowOp::torch_module(const std::vector<Function>& functions, const std::string& called,
                                const Warn&) const {
  require_python_name(called, "all any");
  const PythonFunction python(*this, called);
  std::string arrays_text;
  for (std::size_t i = 0; i < python.arrays.size(); ++i)
    arrays_text += fmt::format("        {},\n", python_array(*this, i, python.arrays[i]));
  std::vector<const Dispatch*> dispatches;
  std::vector<Tiling> tilings;
  std::string turns;
  for (const Function& function : functions) {
    const Dispatch& dispatch = *dispatches.emplace_back(&function.dispatches.front());
    turns += fmt::format("        {}: [\n", facts_of(function.dtype()).torch_name);
    for (const Turn& turn : turns_of(dispatch)) {
      tilings.push_back(turn.tiling);
      turns += python_turn(*this, turn, op_struct_name(dispatch), "vectune_" + called);
    }
    turns += "        ],\n";
  }
  const auto code = [&](std::string_view id) {
    return fmt::format(R"({}

_SOURCE = b"""
{}"""

_OP = _RowOp(
    name="{}",
    fingerprint="{}",
    source=_SOURCE,
    has_rows={},
    divisors=[{}],
    arrays=[
{}    ],
    optional=[{}],
    scalars={},
    turns={{
{}    }},
)


{})",
                       python_runtime(templates, {"rows_runtime.py", "compiler.py"}),
                       escaped(device_code(dispatches, tilings, {}, "")), called, id,
                       formula.has_rows ? "True" : "False", fmt::join(anatomy.divisors, ", "),
                       arrays_text, join(python.optional, ", "), list_of_strings(python.scalars),
                       turns, python.text);
  };
  return python_module(functions, called, code);
}

}  // namespace vectune
