#include "tuner/families/family.hpp"
#include "tuner/families/elementwise/arithmetic.hpp"
#include "tuner/families/elementwise/pass.hpp"
#include "tuner/families/expressions.hpp"
#include "tuner/lang/canonical.hpp"
#include "tuner/lang/statements.hpp"

namespace vectune {
namespace {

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
    names[canonical_text(canonical(parse_formula(named.text, named.scalars)))] = named.name;
  return names;
}

class Expression : public PassOp {
 public:
  using PassOp::PassOp;

  void require_dtype(Dtype dtype) const override {
    if (precise && computes_in(dtype) != Dtype::f32)
      throw bad_input("--fast-math is for f16, bf16 and f32, not " + name_of(dtype));
    Op::require_dtype(dtype);
  }

  std::vector<std::string> warnings() const override { return misread_names(*this); }

  Check check(Dtype dtype) const override {
    return {.working = computes_in(dtype), .is_exact = is_exact()};
  }

  std::string arithmetic(Dtype dtype, std::string_view as) const override {
    return expression_struct(formula, precise != nullptr, dtype, as);
  }

  std::vector<std::string> arithmetic_files() const override {
    if (is_exact()) return {"evaluate.cuh"};
    return {"functions.cuh", "evaluate.cuh"};
  }

  HostCode host_code(Dtype) const override {
    HostCode host{.summary = {precise ? "For each i < n, with fast math:" : "For each i < n:"},
                  .torch_class = "_Elementwise"};
    for (const std::string& line : split(text, '\n')) host.summary.push_back("  " + line);
    return host;
  }

 private:
  bool is_exact() const { return !precise && !formula.has_approximations(); }
  SpaceDefinition space_definition() const override {
    return space_with_facts(*this, "space.toml");
  }
};

std::string flags_for(const Description& op, const NamedFormula& typed) {
  // Another spelling of the same expression may order the export's parameters otherwise.
  if (contains(named_expressions(), op.text, &NamedExpression::text))
    return op.name == "add" ? "" : " --op " + op.name;
  return expression_flags({.text = op.text, .scalars = typed.scalar_names});
}

OpPtr expression_op(std::string_view text, const NamedFormula& typed, bool fast_math,
                    const Templates& templates) {
  const NamedFormula sorted = canonical(typed);
  const std::string form = canonical_text(sorted);
  Description op{.key = form,
                 .title = form,
                 .name = "expr",
                 .text = std::string(trim(text)),
                 .operands = operands_of(sorted),
                 .signature = signature_of(operands_of(typed)),
                 .formula = sorted,
                 .flops_per_element = sorted.flops(),
                 .is_pointwise = true};
  static const std::map<std::string, std::string> names = names_by_form();
  if (names.contains(form)) op.name = op.title = names.at(form);
  op.flags = flags_for(op, typed);
  if (fast_math) {
    mark_fast_math(op, expression_op(text, typed, false, templates));
  } else if (op.name == "add") {
    // Only add is stored by name, so that naming an expression never hides its results.
    op.key = op.name;
    op.is_correctly_rounded = true;
  }
  return std::make_shared<Expression>(op, templates);
}

std::vector<OpPtr> expression_from_request(const std::string& name, const OpRequest& request,
                                           const Templates& templates) {
  const NamedExpression asked = asked_expression(name, request, named_expressions());
  const NamedFormula typed = parse_formula(asked.text, asked.scalars);
  if (typed.has_rows || request.contains("types") || request.contains("spans")) return {};
  return {expression_op(asked.text, typed, asks_for_fast_math(request), templates)};
}

OpPtr expression_from_key(std::string_view key, const Templates& templates) {
  if (key == "add") return expression_from_request("add", {}, templates).front();
  const bool fast_math = take_fast_math(key);
  const NamedFormula formula = parse_canonical(key);
  return formula.has_rows ? nullptr : expression_op(key, formula, fast_math, templates);
}

}  // namespace

Family elementwise_family() {
  std::vector<std::string> names = mapped(named_expressions(), &NamedExpression::name);
  names.emplace_back("expr");
  return {.names = names,
          .options = expression_options(),
          .from_request = expression_from_request,
          .from_key = expression_from_key,
          .boards = {
              {"vectoradd_v2", "output = A + B in fp16", {"add", Dtype::f16}, 16384ULL * 16384}}};
}

}  // namespace vectune
