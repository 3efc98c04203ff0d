#include "tuner/families/family.hpp"

#include <fmt/format.h>

#include "tuner/families/expressions.hpp"
#include "tuner/families/rowwise/op.hpp"
#include "tuner/lang/canonical.hpp"
#include "tuner/lang/statements.hpp"
#include "tuner/source/shell_words.hpp"

namespace vectune {
namespace {

constexpr std::string_view types_mark = " with ";

const std::vector<NamedExpression>& named_row_ops() {
  // The floor keeps a row of zeros from being divided by zero. Unlike `max`, it keeps a NaN.
  static const std::string to_fp8 =
      "; m = amax(abs(t)); k = (m < 1e-10 ? 1e-10 : m) / 448; q = t / k; s[row] = k";
  static const std::vector<NamedExpression> table = {
      {"rmsnorm", "y = x * rsqrt(mean(x*x) + eps) * w[col]", {"eps"}},
      {"add_rmsnorm", "t = x + r; y = t * rsqrt(mean(t*t) + eps) * w[col]; h = t", {"eps"}},
      {"layernorm", "d = x - mean(x); y = d * rsqrt(mean(d*d) + eps) * w[col] + b[col]", {"eps"}},
      {"softmax", "e = exp(x - amax(x)); y = e / sum(e)"},
      {"silu_mul", "y[row, col] = silu(g) * u"},
      // As torch computes it. `gelu` is more accurate far below zero, and costs twice as much.
      {"bias_gelu", "t = x + b[col]; y = 0.5 * t * (1 + erf(t * M_SQRT1_2))"},
      {"rmsnorm_fp8", "t = x * rsqrt(mean(x*x) + eps) * w[col]" + to_fp8, {"eps"}, "q=e4m3,s=f32"},
      {"silu_mul_fp8", "t = silu(g) * u" + to_fp8, {}, "q=e4m3,s=f32"},
  };
  return table;
}

std::pair<std::string, Dtype> parse_typing(const std::string& text) {
  const std::vector<std::string> sides = split(text, '=');
  if (sides.size() != 2 || !is_identifier(sides.front()))
    throw bad_input(quote(text) + " gives no array a dtype: write it as q=e4m3");
  const Dtype type = parse_dtype(sides.back());
  if (type == Dtype::u64) throw bad_input("an expression has no u64: use i64");
  return {sides.front(), type};
}

void check_typing(const std::string&, const std::string& text) { parse_typing(text); }

/// Gives arrays the dtypes of "q=e4m3,s=f32".
NamedFormula with_types(NamedFormula named, const std::string& types) {
  if (types.empty()) return named;
  std::map<std::string, Dtype> given;
  for (const std::string& item : split(types, ',')) {
    const auto [name, type] = parse_typing(item);
    if (given.try_emplace(name, type).first->second != type)
      throw bad_input(quote(name) + " is given two dtypes");
    if (contains(named.array_names, name)) {
      named.arrays[index_in(named.array_names, name)].type = type;
    } else if (contains(named.scalar_names, name) || contains(named.assigned, name)) {
      throw bad_input(fmt::format("{} is a {}, and only an array has a dtype of its own",
                                  quote(name),
                                  contains(named.assigned, name) ? "temporary" : "scalar"));
    } else {
      throw unknown_word("array", name, named.array_names);
    }
  }
  return named;
}

std::pair<std::string, Subscript> parse_span(const std::string& text) {
  const std::map<std::string, Subscript> spans = {
      {"both", {}}, {"col", {.has_rows = false}}, {"row", {.columns = Subscript::Columns::none}}};
  const std::vector<std::string> sides = split(text, '=');
  if (sides.size() != 2 || !is_identifier(sides.front()) || !spans.contains(sides.back()))
    throw bad_input(quote(text) + " gives no array a span: write it as b=col, b=row or b=both");
  return {sides.front(), spans.at(sides.back())};
}

void check_span(const std::string&, const std::string& text) { parse_span(text); }

/// As if the bare names of "b=col,s=row" had those subscripts.
NamedFormula with_spans(NamedFormula named, const std::string& spans) {
  if (spans.empty()) return named;
  named.has_rows = true;
  std::vector<std::string> given;
  for (const std::string& item : split(spans, ',')) {
    const auto [name, subscript] = parse_span(item);
    if (!contains(named.array_names, name)) throw unknown_word("array", name, named.array_names);
    Formula::Array& array = named.arrays[index_in(named.array_names, name)];
    if (contains(given, name) || !is_full(array.subscript))
      throw bad_input(quote(name) + " is given two spans");
    if (array.result && !is_full(subscript))
      throw bad_input(quote(name) + " is written, so its span belongs in the expression");
    given.push_back(name);
    array.subscript = subscript;
  }
  return named;
}

NamedFormula formula_of(const NamedExpression& expression) {
  return with_types(parse_formula(expression.text, expression.scalars), expression.types);
}

/// What is stored, and so may never change.
std::string form_of(const Formula& sorted) {
  std::vector<std::string> types;
  for (int i = 0; i < std::ssize(sorted.arrays); ++i) {
    if (const auto type = sorted.arrays[i].type)
      types.push_back(canonical_array(i) + '=' + name_of(*type));
  }
  return canonical_text(sorted) + (types.empty() ? "" : std::string(types_mark) + join(types, ","));
}

const NamedExpression* named_with_form(std::string_view form) {
  static const std::vector<std::string> forms =
      mapped(named_row_ops(),
             [](const NamedExpression& named) { return form_of(canonical(formula_of(named))); });
  return contains(forms, form) ? &named_row_ops()[index_in(forms, form)] : nullptr;
}

/// What a user says of single arrays, on top of the expression.
struct ArrayOptions {
  std::string types;
  std::string spans;
};

OpPtr row_op(const NamedExpression& asked, const NamedFormula& untyped, const ArrayOptions& options,
             bool fast_math, const Templates& templates) {
  const NamedFormula typed = with_spans(with_types(untyped, options.types), options.spans);
  if (!contains(typed.arrays, Subscript(), &Formula::Array::subscript))
    throw bad_input("no array of the expression spans both axes, as a bare name does");
  const NamedFormula sorted = canonical(typed);
  const std::string form = form_of(sorted);
  const NamedExpression* named = named_with_form(form);
  Description op{.key = form,
                 .title = named != nullptr ? named->name : form,
                 .name = named != nullptr     ? named->name
                         : asked.name.empty() ? "expr"
                                              : asked.name,
                 .text = std::string(trim(asked.text)),
                 .flags = asked.name.empty() ? expression_flags(asked) : " --op " + asked.name,
                 .noun = sorted.has_rows ? "a row-wise op" : "an expression with --types",
                 .formats = {"cuda", "kernel", "torch"},
                 .operands = operands_of(sorted),
                 .signature = signature_of(operands_of(typed)),
                 .formula = sorted,
                 .flops_per_element = sorted.flops(),
                 .fits_width = sorted.has_rows,
                 .fetches_early = true};
  if (sorted.has_rows) op.axes = {"rows", "cols"};
  const auto listed = [](const std::string& list) { return join(split(list, ','), ","); };
  if (!options.types.empty()) op.flags += " --types " + shell_word(listed(options.types));
  if (!options.spans.empty()) {
    op.flags += " --spans " + shell_word(listed(options.spans));
    op.text += "\n# Spans: " + listed(options.spans);
  }
  if (fast_math) mark_fast_math(op, row_op(asked, untyped, options, false, templates));
  return std::make_shared<RowOp>(op, templates);
}

std::vector<OpPtr> row_op_from_request(const std::string& name, const OpRequest& request,
                                       const Templates& templates) {
  const NamedExpression asked = asked_expression(name, request, named_row_ops());
  const auto option = [&](const char* key) { return request.contains(key) ? request.at(key) : ""; };
  return {row_op(asked, formula_of(asked), {option("types"), option("spans")},
                 asks_for_fast_math(request), templates)};
}

OpPtr row_op_from_key(std::string_view key, const Templates& templates) {
  const bool fast_math = take_fast_math(key);
  if (const NamedExpression* named = named_with_form(key))
    return row_op(*named, formula_of(*named), {}, fast_math, templates);
  const std::size_t mark = std::min(key.find(types_mark), key.size());
  const std::string types(key.substr(std::min(mark + types_mark.size(), key.size())));
  const NamedFormula formula = parse_canonical(key.substr(0, mark));
  if (!formula.has_rows && types.empty()) return nullptr;
  return row_op({.text = std::string(key.substr(0, mark)), .scalars = formula.scalar_names},
                formula, {types}, fast_math, templates);
}

}  // namespace

Family rowwise_family() {
  std::vector<std::string> names = mapped(named_row_ops(), &NamedExpression::name);
  names.emplace_back("expr");
  std::vector<OpOption> options = expression_options();
  options.push_back({"types", "LIST", "Other dtypes for single arrays, such as q=e4m3,s=f32",
                     "--expr and the row-wise ops", check_typing, "", true});
  options.push_back({"spans", "LIST", "Broadcast bare names, such as b=col,s=row or x=both",
                     "--expr and the row-wise ops", check_span, "", true});
  return {.names = names,
          .options = options,
          .from_request = row_op_from_request,
          .from_key = row_op_from_key};
}

}  // namespace vectune
