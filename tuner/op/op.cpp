#include "tuner/op/op.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "tuner/core/size.hpp"
#include "tuner/core/text.hpp"
#include "tuner/op/canonical.hpp"
#include "tuner/op/own_op.hpp"
#include "tuner/op/parser.hpp"
#include "tuner/source/shell_words.hpp"

namespace vectune {
namespace {

struct NamedExpression {
  std::string name;
  std::string text;
  std::vector<std::string> scalars;
};

const std::vector<NamedExpression>& named_expressions() {
  static const std::vector<NamedExpression> table = {
      {"add", "c = a + b"},
      {"copy", "b = a"},
      {"scale", "y = alpha * x", {"alpha"}},
      {"mul", "c = a * b"},
      {"triad", "a = b + alpha * c", {"alpha"}},
      {"axpy", "y = alpha * x + y", {"alpha"}},
  };
  return table;
}

std::map<std::string, std::string> names_by_form() {
  std::map<std::string, std::string> names;
  for (const NamedExpression& named : named_expressions())
    names[canonical_text(canonical(parse_formula(named.text, named.scalars)).formula)] = named.name;
  return names;
}

constexpr std::string_view fast_suffix = " (fast math)";
// Temporaries are written out in a key, which can be longer and deeper than what was typed.
constexpr TextLimits key_limits{8000, 400};

void require_within_limits(const Formula& formula) {
  const std::size_t operations = formula.nodes.size() - formula.inputs() - formula.scalars;
  if (operations > Formula::max_operations) {
    throw bad_input(
        fmt::format("the expression has {} operations and numbers, over the limit of {}",
                    operations, Formula::max_operations));
  }
  if (std::ranges::max(formula.value_slots()) >= Formula::max_live_values) {
    throw bad_input(
        fmt::format("the expression needs more than {} values at once", Formula::max_live_values));
  }
}

std::vector<Argument> arguments_of(const NamedFormula& typed, const NamedFormula& sorted) {
  const auto place = [](const std::vector<std::string>& names, const std::string& name) {
    return static_cast<int>(std::find(names.begin(), names.end(), name) - names.begin());
  };
  const Formula& formula = sorted.formula;
  std::vector<Argument> arguments;
  std::vector<Argument> written;
  for (const std::string& name : typed.array_names) {
    const int array = place(sorted.array_names, name);
    const int output = array - (static_cast<int>(formula.arrays.size()) - formula.outputs());
    Argument& argument = (output < 0 ? arguments : written).emplace_back(Argument{name});
    if (formula.arrays[array].read) argument.input = formula.input_slot(array);
    if (output >= 0) argument.output = output;
  }
  for (const std::string& name : typed.scalar_names)
    arguments.push_back({.name = name, .scalar = place(sorted.scalar_names, name)});
  arguments.insert(arguments.end(), written.begin(), written.end());
  return arguments;
}

Op op_from(std::string_view text, const NamedFormula& typed, bool fast_math) {
  const NamedFormula sorted = canonical(typed);
  require_within_limits(sorted.formula);
  const std::string form = canonical_text(sorted.formula);
  Op op{.key = form,
        .title = form,
        .name = "expr",
        .text = std::string(trim(text)),
        .arguments = arguments_of(typed, sorted),
        .formula = sorted.formula,
        .fast_math = fast_math};
  static const std::map<std::string, std::string> names = names_by_form();
  if (names.contains(form)) op.name = op.title = names.at(form);
  // Only add is stored by name, so that naming an expression never hides its results.
  if (op.name == "add" && !fast_math) op.key = op.name;
  if (fast_math) {
    op.key += fast_suffix;
    op.title += fast_suffix;
  }
  return op;
}

Op parse_key(std::string_view key) {
  if (key == "add") return named_expression_op(key, false);
  if (key == "sum") return sum_op();
  if (key.starts_with("sum_rows ")) {
    RowSum how{.rows = 1};
    for (const std::string& option : split(key, ' ')) {
      const std::vector<std::string> sides = split(option, '=');
      set_option(how, sides.front(), sides.back());
    }
    return sum_rows_op(how);
  }
  const bool fast_math = key.ends_with(fast_suffix);
  if (fast_math) key.remove_suffix(fast_suffix.size());
  std::vector<std::string> scalars;
  for (int i = 0; key.find(canonical_scalar(i)) != std::string_view::npos; ++i)
    scalars.push_back(canonical_scalar(i));
  return op_from(key, parse_formula(key, scalars, key_limits), fast_math);
}

void require_integer_node(const Formula::Node& node) {
  const OperationFacts& facts = facts_of(node.operation);
  if (!facts.for_integers) {
    throw bad_input(fmt::format("i32 has no '{}': use a floating-point dtype",
                                facts.sign.empty() ? facts.name : facts.sign));
  }
  using Limits = std::numeric_limits<std::int32_t>;
  if (node.number != std::clamp<double>(std::trunc(node.number), Limits::min(), Limits::max()))
    throw bad_input(fmt::format("the number {} is no i32", node.number));
}

std::map<std::string, Op>& known_ops() {
  static std::map<std::string, Op> known;
  return known;
}

}  // namespace

std::vector<std::string> op_names() {
  std::vector<std::string> names;
  for (const NamedExpression& named : named_expressions()) names.push_back(named.name);
  names.insert(names.end(), {"sum_rows", "sum"});
  return names;
}

Op expression_op(std::string_view text, const std::vector<std::string>& scalars, bool fast_math) {
  return op_from(text, parse_formula(text, scalars), fast_math);
}

Op named_expression_op(std::string_view name, bool fast_math) {
  const auto found = std::ranges::find(named_expressions(), name, &NamedExpression::name);
  if (found == named_expressions().end()) throw unknown_word("op", name, op_names());
  return expression_op(found->text, found->scalars, fast_math);
}

Op sum_rows_op(const RowSum& how) {
  Op op{.kind = Op::Kind::sum_rows,
        .key = "sum_rows",
        .name = "sum_rows",
        .text = "out = the sum of the k rows",
        .arguments = {{.name = "rows", .input = 0}, {.name = "out", .output = 0}},
        .formula = formula_of(normalized(how)),
        .row_sum = normalized(how)};
  for (const auto& [option, value] : options_of(how))
    op.key += fmt::format(" {}={}", option, value);
  op.title = op.key;
  return op;
}

Op sum_op() {
  return {.kind = Op::Kind::sum,
          .key = "sum",
          .title = "sum",
          .name = "sum",
          .text = "out = the sum of x",
          .arguments = {{.name = "x", .input = 0}, {.name = "out", .output = 0}},
          .formula = formula_of({.rows = 1})};
}

std::optional<Op> op_with_key(std::string_view key) {
  // A dump's key may be of any length, and `parse_key` searches it before the parser sees it.
  if (key.size() > key_limits.length + fast_suffix.size()) return std::nullopt;
  try {
    Op op = parse_key(key);
    return op.key == key ? std::optional(std::move(op)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void register_op(const Op& op) { known_ops()[op.key] = op; }

const Op* find_op(const std::string& key) {
  std::map<std::string, Op>& known = known_ops();
  if (const auto found = known.find(key); found != known.end()) return &found->second;
  std::optional<Op> op = op_with_key(key);
  return op ? &known.emplace(key, std::move(*op)).first->second : nullptr;
}

const Op& op_of(const Workload& workload) {
  if (const Op* op = find_op(workload.op)) return *op;
  throw bad_input("this version of vectune does not know the op " + quote(workload.op));
}

std::string key_without_fast_math(const Op& op) {
  return op.name == "add" ? op.name : canonical_text(op.formula);
}

void require_dtype(const Op& op, Dtype dtype) {
  if (op.own) return require_own_dtype(*op.own, dtype);
  if (op.row_sum.producers != RowSum::Producers::none && dtype != Dtype::f16)
    throw bad_input("--producers is for f16, not " + name_of(dtype));
  if (op.fast_math && (dtype == Dtype::f64 || dtype == Dtype::i32))
    throw bad_input("--fast-math is for f16, bf16 and f32, not " + name_of(dtype));
  for (const Formula::Node& node : op.formula.nodes) {
    if (dtype == Dtype::i32) require_integer_node(node);
    if (dtype != Dtype::f64 && std::isfinite(node.number) &&
        std::isinf(static_cast<float>(node.number))) {
      throw bad_input(fmt::format("the number {} is past the range of f32, in which {} computes",
                                  node.number, name_of(dtype)));
    }
  }
}

std::string flags_of(const Op& op) {
  if (op.own) return ' ' + shell_word(op.own->job);
  std::string flags;
  // Another spelling of the same expression may order the export's parameters otherwise.
  const bool is_named =
      std::ranges::count(named_expressions(), op.text, &NamedExpression::text) > 0;
  if (op.kind == Op::Kind::expression && !is_named) {
    flags = " --expr " + shell_word(op.text);
    std::vector<std::string> scalars;
    for (const Argument& each : op.arguments) {
      if (each.scalar) scalars.push_back(each.name);
    }
    if (!scalars.empty()) flags += " --scalar " + join(scalars, ",");
  } else if (op.name != "add") {
    flags = " --op " + op.name;
  }
  if (op.kind == Op::Kind::sum_rows) {
    for (const auto& [option, value] : options_of(op.row_sum))
      flags += fmt::format(" --{} {}", option, value);
  }
  return op.fast_math ? flags + " --fast-math" : flags;
}

std::string title_of(const Workload& workload) {
  const Op* op = find_op(workload.op);
  return op != nullptr ? op->title : workload.op;
}

std::string describe(const Workload& workload) {
  const std::string title = one_line(title_of(workload));
  const bool is_formula = title.find(" = ") != std::string::npos;
  return fmt::format("{1}{0}{1} {2} {3}", title, is_formula ? "'" : "", name_of(workload.dtype),
                     name_of(workload.cache));
}

std::string describe(const Problem& problem) {
  return describe(problem.workload) + " at " + format_size(problem.n);
}

}  // namespace vectune
