#include "tuner/families/expressions.hpp"

#include <fmt/format.h>

#include <cmath>

#include "tuner/source/shell_words.hpp"
#include "tuner/steps/step.hpp"

namespace vectune {
namespace {

constexpr std::string_view fast_suffix = " (fast math)";

void check_scalar(const std::string&, const std::string& name) {
  if (is_identifier(name)) return;
  throw bad_input(quote(name) +
                  " is not a scalar's name. Its value is an argument of the exported function");
}

}  // namespace

NamedExpression asked_expression(const std::string& name, const OpRequest& request,
                                 const std::vector<NamedExpression>& named) {
  if (name != "expr") return *std::ranges::find(named, name, &NamedExpression::name);
  NamedExpression asked{.text = request.at("expr")};
  if (request.contains("scalar")) asked.scalars = split(request.at("scalar"), ',');
  return asked;
}

std::string expression_flags(const NamedExpression& expression) {
  return " --expr " + shell_word(expression.text) +
         (expression.scalars.empty() ? "" : " --scalar " + join(expression.scalars, ","));
}

std::vector<OpOption> expression_options() {
  return {{"scalar", "NAMES", "The names in the expression that are no arrays", "--expr",
           check_scalar, "expr", true},
          {"fast_math", "", "Allow the hardware's approximations", "expressions"}};
}

bool asks_for_fast_math(const OpRequest& request) {
  return request.contains("fast_math") && request.at("fast_math") == "true";
}

bool take_fast_math(std::string_view& key) {
  const bool is_marked = key.ends_with(fast_suffix);
  if (is_marked) key.remove_suffix(fast_suffix.size());
  return is_marked;
}

void mark_fast_math(Description& op, OpPtr precise) {
  op.key += fast_suffix;
  op.title += fast_suffix;
  op.flags += " --fast-math";
  op.precise = std::move(precise);
}

std::vector<std::string> misread_names(const Op& op) {
  const auto looks_like_index = [&](const Operand& each) {
    return each.is_array() && each.is_read() &&
           (is_among(each.name, "i idx tid n N") ||
            (op.formula.has_rows && is_among(each.name, "row col rows cols")));
  };
  return mapped(filtered(op.signature, looks_like_index), [](const Operand& each) {
    return each.name +
           " is an array here: an expression knows neither its index nor its size. For one "
           "number, add --scalar " +
           each.name;
  });
}

std::string literal(double number, Dtype dtype) {
  if (is_integer(dtype)) return fmt::format("{}", static_cast<int>(number));
  if (std::isinf(number))
    return fmt::format("{}__uint_as_float(0x7f800000)", number < 0 ? "-" : "");
  std::string text = dtype == Dtype::f64 ? fmt::format("{}", number)
                                         : fmt::format("{}", static_cast<float>(number));
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return dtype == Dtype::f64 ? text : text + 'f';
}

std::string function_of(Operation operation, Dtype dtype, bool fast_math) {
  const bool is_approximated =
      operation >= first_approximate ||
      (fast_math && (operation == Operation::div || operation == Operation::sqrt));
  const std::string scope = !is_approximated ? type_struct(computes_in(dtype))
                            : fast_math      ? "Fast"
                                             : "Precise<" + cuda_type(computes_in(dtype)) + '>';
  return scope + "::" + facts_of(operation).name;
}

}  // namespace vectune
