#include <fmt/format.h>

#include "tuner/codegen/python_text.hpp"
#include "tuner/codegen/source_text.hpp"
#include "tuner/steps/excerpt.hpp"

namespace vectune {
namespace {

/// The device source, and the Python tables that say which part of it to launch when.
class Tables {
 public:
  explicit Tables(const std::vector<Function>& functions)
      : excerpt_(functions.front().op().templates, Excerpt::Form::library) {
    for (const Function& function : functions) {
      dispatches_ += fmt::format("        {}: [\n", facts_of(function.dtype()).torch_name);
      for (const Dispatch& dispatch : function.dispatches) add(dispatch);
      dispatches_ += "        ],\n";
    }
  }

  /// It holds one kernel, whose op and step the runtime chooses by two macros.
  std::string source(const std::string& name) const {
    return excerpt_.text(
        entry_point("vectune_" + name, "VECTUNE_OP", "VECTUNE_STEP", "  VECTUNE_STEP::run(v);\n"),
        structs_);
  }
  const std::string& steps() const { return steps_; }
  const std::string& dispatches() const { return dispatches_; }

 private:
  void add(const Dispatch& dispatch) {
    const SteppedOp& op = stepped(*dispatch.op);
    const std::string name = fmt::format("Op{}", ++ops_);
    excerpt_.add(op, dispatch.workload.dtype, name);
    structs_.insert(name);

    dispatches_ += fmt::format("            _Dispatch(\"{}\", [\n", name);
    for (const Dispatch::Range& range : dispatch.ranges) {
      const Config& config = range.config;
      const std::string aligned =
          join(mapped(op.steps(config), [&](const Step& step) { return variable_of(step); }), ", ");
      const std::optional<Step> view = op.view_step(config);
      const bool is_last = &range == &dispatch.ranges.back();
      dispatches_ += fmt::format("                _Range({}, aligned=[{}], unaligned=[{}]),\n",
                                 is_last ? "2**64" : std::to_string(range.last_n()), aligned,
                                 view ? variable_of(*view) : aligned);
    }
    dispatches_ += "            ]),\n";
  }

  /// Defines the step in both languages, unless an equal one is there already.
  std::string variable_of(const Step& step) {
    const Shape& shape = step.shape;
    std::string fields = fmt::format("block={}, tile_bytes={}", shape.block, shape.tile_bytes);
    const auto add_field = [&](std::string_view field, unsigned value, unsigned usual) {
      if (value != usual) fields += fmt::format(", {}={}", field, value);
    };
    add_field("staging_bytes", shape.staging_bytes, 0);
    add_field("waves", shape.waves, 0);
    add_field("resident", shape.resident, 0);
    add_field("most_blocks", shape.most_blocks, 0);
    add_field("rows", shape.rows, 1);
    if (step.is_dependent()) fields += ", dependent=True";

    const std::size_t before = known_.size();
    const std::size_t number =
        add_once(known_, step.function + declarations(constants_of(step))) + 1;
    if (number > before) {
      excerpt_.add(step, fmt::format("Step{}", number));
      structs_.insert(fmt::format("Step{}", number));
      steps_ += fmt::format("_STEP{0} = _Step(\"Step{0}\", {1})\n", number, fields);
    }
    return fmt::format("_STEP{}", number);
  }

  int ops_ = 0;
  std::vector<std::string> known_;
  Excerpt excerpt_;
  Words structs_;
  std::string steps_;
  std::string dispatches_;
};

/// The names of the public function's parameters.
struct Signature {
  std::vector<std::string> inputs, scalars, outputs;        ///< In the kernels' order.
  std::vector<std::string> parameters, optional, returned;  ///< In the caller's.
  std::string note;                                         ///< Says which array became `out`.
};

Signature python_signature(const Op& op) {
  constexpr auto write_only = Operand::Role::out;
  const PythonNames names = python_names(op);
  Signature signature{.note = names.note};
  signature.inputs = in_kernel_order(op, names.names, &Operand::is_read);
  signature.scalars = in_kernel_order(op, names.names, &Operand::is_scalar);
  signature.outputs = in_kernel_order(op, names.names, &Operand::is_written);
  const auto name_for = [&](const Operand& each) {
    return names.names[index_in(op.signature, each.name, &Operand::name)];
  };
  // With no input, the first output has to say what the shape is.
  const auto is_optional = [&](const Operand& each) {
    return each.role == write_only &&
           (!signature.inputs.empty() || name_for(each) != signature.outputs.front());
  };
  std::vector<Operand> operands = op.signature;
  std::ranges::stable_sort(operands, {},
                           [](const Operand& each) { return each.role == write_only; });
  const PythonSignature ordered(operands, is_optional, name_for);
  signature.parameters = ordered.parameters;
  signature.optional = mapped(ordered.optional, name_for);
  signature.returned = mapped(ordered.returned, name_for);
  return signature;
}

std::string public_function(const Op& op, const HostCode& host, const Signature& signature,
                            const std::string& name) {
  std::vector<std::string> tensors = signature.inputs;
  append(tensors, signature.outputs);
  std::vector<std::string> parameters = signature.parameters;
  const char* length = host.torch_takes_length ? ", n" : "";
  std::string body;
  for (const std::string& output : signature.optional) {
    body += fmt::format("    if {0} is None:\n        {0} = _OP.output({1}{2})\n", output,
                        tensors.front(), length);
  }
  if (host.torch_takes_length) {
    parameters.emplace_back("n=None");
    body += "    elif n is not None:\n        _OP.check_length(out, n)\n";
  }
  return fmt::format(R"(def {}({}):
    """{}"""
{}    _OP.call({}, {})
    return {}
)",
                     name, join(parameters, ", "), escaped(one_line(op.text) + signature.note),
                     body, tuple_of(tensors), tuple_of(signature.scalars),
                     join(signature.returned, ", "));
}

}  // namespace

std::string SteppedOp::torch_module(const std::vector<Function>& functions,
                                    const std::string& called, const Warn&) const {
  require_python_name(called);
  const Op& op = functions.front().op();
  const HostCode host = stepped(op).host_code(functions.front().dtype());
  const Tables tables(functions);
  const Signature python = python_signature(op);
  const std::string source = escaped(tables.source(called));

  const auto code = [&](std::string_view id) {
    return fmt::format(
        R"({runtime}

_SOURCE = b"""
{source}"""

{steps}
_OP = {kind}(
    name="{name}",
    fingerprint="{id}",
    source=_SOURCE,
    inputs={inputs},
    scalars={scalars},
    outputs={outputs},
    workspace_bytes={workspace},
    dispatches={{
{dispatches}    }},
)


{function})",
        fmt::arg("runtime", python_runtime(templates, {"runtime.py", "compiler.py"})),
        fmt::arg("source", source), fmt::arg("steps", tables.steps()),
        fmt::arg("kind", host.torch_class), fmt::arg("name", called), fmt::arg("id", id),
        fmt::arg("inputs", list_of_strings(python.inputs)),
        fmt::arg("scalars", list_of_strings(python.scalars)),
        fmt::arg("outputs", list_of_strings(python.outputs)),
        fmt::arg("workspace", host.torch_scratch), fmt::arg("dispatches", tables.dispatches()),
        fmt::arg("function", public_function(op, host, python, called)));
  };
  return python_module(functions, called, code);
}

}  // namespace vectune
