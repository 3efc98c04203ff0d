#include "tuner/families/own/torch_module.hpp"

#include <fmt/format.h>

#include "tuner/codegen/python_text.hpp"
#include "tuner/families/own/export_check.hpp"
#include "tuner/families/own/range_code.hpp"
#include "tuner/families/own/unit.hpp"
#include "tuner/jit/compiler.hpp"

namespace vectune {
namespace {

/// What the own runtime uses, beyond the words that every module does.
constexpr std::string_view runtime_words =
    "base64 zlib cdiv div rem isqrt ZeroDivisionError all any id set";

/// For a config that names no GPU. Newer ones run its PTX.
constexpr int plain_arch = 80;

/// The architecture that the results are of, once it is known that their code can be had.
int timed_arch(const OwnKernel& own, const std::vector<Function>& functions, const Warn& warn) {
  int arch = own.flags.arch != 0 ? own.flags.arch : plain_arch;
  for (const Function& function : functions) {
    const Dispatch& dispatch = function.dispatches.front();
    Copies copies(own.call);
    for (const Dispatch::Range& range : dispatch.ranges)
      copies.kernel(0, range.config, function.dtype());
    for (const auto& [tuned_on, compiler] : dispatch.compilers)
      require_timed_code(own, copies, arch = tuned_on, compiler, warn);
  }
  return arch;
}

std::vector<std::string> in_quotes(const std::vector<std::string>& texts) {
  return mapped(texts, [](const std::string& text) { return '"' + escaped(text) + '"'; });
}

class TorchWriter {
 public:
  TorchWriter(const OwnKernel& own, const Op& op, int arch)
      : own_(own),
        op_(op),
        arch_(arch),
        compiler_(arch, any_cuda_version, own.cache_folder.value_or("")),
        names_(python_names(op)),
        arrays_(filtered(op.signature, &Operand::is_array)),
        scalars_(filtered(op.signature, &Operand::is_scalar)),
        constants_(filtered(op.operands, &Operand::is_symbol)) {}

  std::string variant(const Function& function) {
    const Dispatch& dispatch = function.dispatches.front();
    const Workload& workload = dispatch.workload;
    const auto array = [&](const Operand& each) { return array_of(each, workload); };
    const auto scalar = [&](const Operand& each) {
      return fmt::format(R"("{}": "{}")", name_for(each),
                         name_of(each.scalar_dtype(workload.dtype)));
    };
    std::string ranges;
    for (const Dispatch::Range& range : dispatch.ranges) ranges += range_of(range, workload);
    return fmt::format(R"(        _Variant(
            arrays=[{}],
            read={},
            scalars={{{}}},
            constants=[{}],
            ranges=[
{}            ],
        ),
)",
                       join(mapped(arrays_, array), ",\n                    "),
                       std::ranges::count(arrays_, Operand::Role::in, &Operand::role),
                       join(mapped(scalars_, scalar), ", "),
                       join(mapped(constants_, array), ",\n                       "), ranges);
  }

  /// After the variants.
  std::string codes() const {
    std::string text;
    for (std::size_t i = 0; i < codes_.size(); ++i)
      text += fmt::format("_CODE{} = _Code(\n{})\n\n", i + 1, codes_[i]);
    return text;
  }

  std::string optional_arrays() const { return join(places_of(signature().optional), ", "); }

  std::string functions(const std::string& name) const {
    const auto named = [&](const Operand& each) { return name_for(each); };
    std::vector<std::string> parameters = signature().parameters;
    const auto returned = mapped(places_of(signature().returned), [](const std::string& place) {
      return "_tensors[" + place + ']';
    });
    parameters.emplace_back("*");
    for (const std::string& axis : own_.axes) parameters.push_back(axis + "=None");
    std::string text = fmt::format(
        R"(def {}({}):
    """{}."""
    _tensors = _OP.call({}, {}, {})
    return {}
)",
        name, join(parameters, ", "), escaped("The " + one_line(op_.title) + names_.note),
        tuple_of(mapped(arrays_, named)), tuple_of(mapped(scalars_, named)), tuple_of(own_.axes),
        join(returned, ", "));
    for (std::size_t i = 0; i < constants_.size(); ++i) {
      text += fmt::format(R"(

def {0}_set_{1}(data):
    """Copies {2} elements to {1} on the tensor's device, in its current stream."""
    _OP.fill({3}, data)
)",
                          name, constants_[i].name, constants_[i].amount, i);
    }
    return text;
  }

 private:
  PythonSignature signature() const {
    std::vector<Operand> operands = filtered(op_.signature, std::not_fn(&Operand::is_written));
    append(operands, filtered(arrays_, &Operand::is_written));
    // With no other tensor, the first output has to say which device it is.
    const auto is_optional = [&](const Operand& each) {
      return each.role == Operand::Role::out &&
             (each.name != arrays_.front().name || std::ranges::any_of(arrays_, &Operand::is_read));
    };
    return {operands, is_optional, [&](const Operand& each) { return name_for(each); }};
  }

  std::vector<std::string> places_of(const std::vector<Operand>& arrays) const {
    return mapped(arrays, [&](const Operand& each) {
      return std::to_string(index_in(arrays_, each.name, &Operand::name));
    });
  }

  /// A scratch array's is one that no parameter can have.
  std::string name_for(const Operand& operand) const {
    const std::size_t place = index_in(op_.signature, operand.name, &Operand::name);
    if (place < op_.signature.size()) return names_.names[place];
    return is_scratch(operand) ? "scratch " + operand.name : operand.name;
  }

  std::string array_of(const Operand& array, const Workload& workload) const {
    const std::string length = own_.quantities({}, {workload}).code(array.amount, Language::python);
    std::string text = fmt::format(R"(_Array("{}", {}, lambda {}: {})", name_for(array),
                                   facts_of(array.dtype(workload.dtype)).torch_name,
                                   array.is_symbol ? "" : join(own_.axes, ", "), length);
    const auto place = [&](const std::string& axis) {
      return std::to_string(index_in(own_.axes, axis));
    };
    const auto named = filtered(
        own_.axes, [&](const std::string& axis) { return contains(words_in(length), axis); });
    if (!named.empty()) text += ", axes=" + tuple_of(mapped(named, place));
    const bool is_whole = trim(array.amount) == "n" && !contains(own_.axes, "n");
    const std::vector<std::string> factors = is_whole ? own_.axes : split(array.amount, '*');
    if (factors.size() > 1 && std::ranges::is_permutation(factors, named))
      text += ", shape=" + tuple_of(mapped(factors, place));
    return text + ')';
  }

  std::string range_of(const Dispatch::Range& range, const Workload& workload) {
    const RangeCode code(own_, range, workload, Language::python);
    std::vector<std::string> steps;
    for (const Operand& each : own_.arguments) {
      if (!is_scratch(each) || !own_.call.passes(each.name)) continue;
      steps.push_back(fmt::format(R"(_Scratch("{}", {}, {}, is_zeroed={}))", name_for(each),
                                  element_bytes(each.dtype(workload.dtype)),
                                  code.quantity(each.amount),
                                  own_.zeroed.contains(each.name) ? "True" : "False"));
    }
    const auto argument = [&](const std::string& name) -> std::string {
      const Operand& each = own_.argument(name);
      if (is_null(each)) return "None";
      if (each.is_array() || each.amount.empty()) return '"' + name_for(each) + '"';
      return fmt::format(R"(("{}", {}))", name_of(each.scalar_dtype(workload.dtype)),
                         code.quantity(each.amount));
    };
    for (const OwnLaunch& launch : own_.call.launches) {
      steps.push_back(fmt::format("_Launch([{}], [{}], {}, [{}]{})", code.quantities(launch.grid),
                                  code.quantities(launch.block), code.quantity(launch.shared),
                                  join(mapped(launch.arguments, argument), ", "),
                                  launch.cooperative ? ", cooperative=True" : ""));
    }
    const std::string condition = code.condition();
    return fmt::format(R"(                _Range(  # {0}
                    _CODE{1},
                    holds=lambda {2}, sms, arch: {3},
                    steps=lambda {2}, sms, arch: [
                        {4},
                    ],
                ),
)",
                       to_string(range.config), code_number(range.config, workload.dtype),
                       join(own_.axes, ", "), condition.empty() ? "True" : condition,
                       join(steps, ",\n                        "));
  }

  /// Configs that differ only in their launches share their code.
  std::size_t code_number(const Config& config, Dtype dtype) {
    std::size_t& number = numbers_[{to_string(config), dtype}];
    if (number != 0) return number;
    const Listing listing = compiler_.listing(own_unit(own_, own_.call, config, dtype));
    if (listing.cubin.empty()) {
      throw bad_input(fmt::format("{} does not compile for sm_{}, and so is not exported: {}",
                                  to_string(config), arch_, listing.error));
    }
    const std::vector<std::string> all = in_quotes(listing.entries);
    const auto variables = all.begin() + std::ssize(own_.call.launches);
    const std::string fields =
        fmt::format(R"(    arch={},
    kernels={},
    variables={},
    cubin="""{}""",
    ptx="""{}""",
)",
                    arch_, tuple_of({all.begin(), variables}), tuple_of({variables, all.end()}),
                    deflated(listing.cubin), deflated(listing.ptx));
    return number = add_once(codes_, fields) + 1;
  }

  const OwnKernel& own_;
  const Op& op_;
  int arch_;
  Compiler compiler_;
  PythonNames names_;
  std::vector<Operand> arrays_;
  std::vector<Operand> scalars_;
  std::vector<Operand> constants_;
  std::map<std::pair<std::string, Dtype>, std::size_t> numbers_;
  std::vector<std::string> codes_;
};

}  // namespace

std::string own_torch_module(const OwnKernel& own, const std::vector<Function>& functions,
                             const std::string& name, const Warn& warn) {
  require_python_name(name, runtime_words);
  const Op& op = functions.front().op();
  TorchWriter writer(own, op, timed_arch(own, functions, warn));
  std::string variants;
  for (const Function& function : functions) variants += writer.variant(function);
  const auto code = [&](std::string_view id) {
    return fmt::format(R"({}

{}_OP = _OwnOp(
    name="{}",
    fingerprint="{}",
    axes={},
    optional=[{}],
    variants=[
{}    ],
)


{})",
                       python_runtime(op.templates, {"own_runtime.py", "own_op.py"}),
                       writer.codes(), name, id, list_of_strings(own.axes),
                       writer.optional_arrays(), variants, writer.functions(name));
  };
  const auto notes = mapped(scalar_warnings(own),
                            [](const std::string& warning) { return "Warning: " + warning + '.'; });
  return python_module(functions, name, code, notes);
}

}  // namespace vectune
