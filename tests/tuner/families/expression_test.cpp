#include <chrono>
#include <random>

#include "tests/tuner/core/support.hpp"
#include "tests/tuner/families/support.hpp"
#include "tuner/core/text.hpp"
#include "tuner/lang/statements.hpp"

namespace vectune {
namespace {

std::string refusal(const std::string& text, const std::vector<std::string>& scalars = {}) {
  try {
    return "accepted as " + expression(text, scalars)->key;
  } catch (const Error& error) {
    return error.what();
  }
}

std::string repeated(const std::string& piece, int count) {
  std::string text;
  while (count-- > 0) text += piece;
  return text;
}

// Databases hold these texts. A change to one hides the results that users have stored.
TEST(Expression, KeysNeverChange) {
  const std::vector<std::pair<std::string, std::string>> keys = {
      {"z = y + x", "add"},
      {"c += a + b", "c = a + b + c"},
      {"out = u * silu(g)", "c = silu(a) * b"},
      {"c = a - (b - d)", "d = a - (b - c)"},
      {"y = relu(x) / -2.5e-7", "b = (a < 0 ? 0 : a) / -2.5e-07"},
      {"y = x**3 >= 1 && !w", "c = 1 <= a * a * a ? 0 == b : 0"},
      {"y = exp(x) + log(x) + sin(x) * cos(w)", "c = exp(a) + log(a) + cos(b) * sin(a)"},
      {"t = a; a = b; b = t", "t1 = a; a = b; b = t1"},
      {"t = a + b; s = t; d = t * t", "t1 = a + b; c = t1 * t1; d = t1"}};
  for (const auto& [text, key] : keys) EXPECT_EQ(expression(text)->key, key);
  EXPECT_EQ(op_for({{"op", "axpy"}})->key, "b = s1 * a + b");
  EXPECT_EQ(op_for({{"op", "add"}, {"fast_math", "true"}})->key, "c = a + b (fast math)");
  EXPECT_EQ(op_for({{"op", "sum_rows"}, {"rows", "5"}})->key,
            "sum_rows rows=5 layout=planar accumulate=f32");
  EXPECT_EQ(op_for({{"op", "sum_rows"}, {"rows", "2"}, {"producers", "atomic"}})->key,
            "sum_rows rows=2 producers=atomic pieces=ordered");
}

TEST(Expression, SpellingDoesNotChangeTheKey) {
  for (const char* text : {"y=k*x+y", "  out += (in * k) ;\r\n", "y[i] = y[i] + k * x[i]",
                           "t = x*k  # Scaled.\ny = t +\n  y\n"}) {
    EXPECT_EQ(expression(text, {"k"})->title, "axpy") << text;
  }
  EXPECT_EQ(expression("c = fmaxf(expf(a), 1.f)")->key, expression("c = max(exp(a), 1)")->key);
  EXPECT_EQ(expression("y = a*w + b*(1-w)")->key, expression("y = (1-w)*b + w*a")->key);
  EXPECT_EQ(expression("s = a+b; d = a-b")->key, expression("d = a-b; s = b+a")->key);
  EXPECT_EQ(expression("y = a*x + x")->key, expression("y = x*a + x")->key);
  EXPECT_EQ(expression("y = x > 0 ? x*pi : -inf")->key, "b = 0 < a ? 3.141592653589793 * a : -inf");
  EXPECT_NE(expression("d = a + (b + c) * 2")->key, expression("d = (a + b + c) * 2")->key);
  EXPECT_NE(expression("c = a * 0")->key, expression("c = a * -0")->key);
  EXPECT_NE(expression("y = k * x", {"k"})->key, expression("y = k * x")->key);
}

TEST(Expression, ArgumentsKeepTheUsersOrderAndFindTheirSlots) {
  const OpPtr op = expression("y = q * u + exp(g) * p - y; z = y", {"p", "q"});
  std::vector<std::string> seen;
  for (const Operand& each : op->signature) {
    const auto slot = [&](const char* label, bool (Operand::*has_role)() const) {
      const std::size_t index =
          index_in(filtered(op->operands, has_role), each.name, &Operand::name);
      return (each.*has_role)() ? label + std::to_string(index) : "";
    };
    seen.push_back(each.name + slot(" in", &Operand::is_read) + slot(" s", &Operand::is_scalar) +
                   slot(" out", &Operand::is_written));
  }
  EXPECT_EQ(op->key, "t1 = exp(a) * s1 + s2 * b - d; c = t1; d = t1");
  EXPECT_EQ(join(seen, ", "), "u in1, g in0, q s1, p s0, y in2 out1, z out0");
}

TEST(Expression, BytesAndFlopsAreCounted) {
  const auto per_element = [](const char* text) {
    const OpPtr op = expression(text);
    const Problem problem{{op->key, Dtype::f32}, 1};
    return std::pair<int, int>(op->bytes_moved(problem), op->flops(problem));
  };
  EXPECT_EQ(per_element("c += a + b"), std::pair(16, 2));
  EXPECT_EQ(per_element("t = a * b; c = fma(t, t, a * b) > 0 ? -a : exp(a)"), std::pair(12, 4));
  EXPECT_EQ(per_element("c = 1"), std::pair(4, 0));
}

TEST(Expression, AFaultGetsACaretAndItsCause) {
  // Each has a '@' before the place of its caret.
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"@", "assignment"},
      {"a @+ b", "assignment"},
      {"c = a +@", "expected a name"},
      {"c = (a + b@", "expected ')'"},
      {"c = a @b", "operator"},
      {"c = a @^ 2", "**"},
      {"c = @2x", "2*x"},
      {"c = @1e999", "range"},
      {"c = @sigmod(a)", "Did you mean 'sigmoid'"},
      {"c = @max(a)", "takes 2 arguments"},
      {"c = a < b @< d", "&&"},
      {"c = a ? b : @NAN", "NaN"},
      {"c = a ? b@", "':'"},
      {"c = a[@i + 1]", "[i]"},
      {"c = a * @×b", "expected a name"},
      {"t = @a; t = b; c = t", "affects no output"},
      {"z = a+b+c+d+e+f+g+@h", "more than 8 arrays"}};
  for (auto [text, cause] : faults) {
    const std::size_t at = text.find('@');
    const std::string message = refusal(text.erase(at, 1));
    EXPECT_THAT(message, testing::HasSubstr(cause));
    EXPECT_THAT(message, testing::EndsWith("\n  " + text + "\n  " + std::string(at, ' ') + '^'));
  }
  EXPECT_THAT(refusal("t = a\nc = t $ 2\n"), testing::EndsWith("\n  c = t $ 2\n        ^"));
  EXPECT_THAT(refusal("k = a", {"k"}), testing::HasSubstr("cannot be assigned"));
  EXPECT_THAT(refusal("c = a", {"k"}), testing::HasSubstr("'k' is not in"));
}

TEST(Expression, LimitsAreExact) {
  const auto is_accepted = [](const std::string& text) {
    return refusal(text).starts_with("accepted") && find_op(expression(text)->key) != nullptr;
  };
  for (const int extra : {0, 1}) {
    EXPECT_EQ(is_accepted("c = a" + std::string(995 + extra, ' ')), extra == 0);
    EXPECT_EQ(is_accepted("c = " + repeated("(", 32 + extra) + 'a' + repeated(")", 32 + extra)),
              extra == 0);
    EXPECT_EQ(is_accepted("t = a;" + repeated("t=b/t;", 128 + extra) + "c = t"), extra == 0);
  }
  EXPECT_THAT(refusal("c = " + repeated("-", 900) + 'a'), testing::HasSubstr("32 levels"));
  std::string wide = "t0 = a";
  std::string product = "; c = t34";
  for (int i = 1; i <= 34; ++i) {
    wide += ";t" + std::to_string(i) + "=sin(t" + std::to_string(i - 1) + ')';
    product += "/t" + std::to_string(i - 1);
  }
  EXPECT_THAT(refusal(wide + product), testing::HasSubstr("32 values"));
}

/// Random statements over few names, so that they update, share and overwrite.
std::string random_text(std::mt19937& rng) {
  const auto pick = [&](const char* words) {
    const std::vector<std::string> all = split(words, ' ');
    return all[rng() % all.size()];
  };
  const std::function<std::string(int)> term = [&](int depth) -> std::string {
    if (depth == 0 || rng() % 4 == 0) return pick("p q r u v k 2 -0.5");
    const std::string left = term(depth - 1);
    if (rng() % 5 == 0) return pick("abs - relu") + '(' + left + ')';
    const std::string sign = pick("+ + * * - / < ==");
    return '(' + left + sign + term(depth - 1) + ')';
  };
  std::string text = "w = k";
  for (unsigned i = rng() % 4; i < 4; ++i) {
    text += ';' + pick("p q r u v");
    text += pick("= = += *=");
    text += term(static_cast<int>(rng() % 4));
  }
  return text;
}

double value_of(const Formula& formula, int index, const std::function<double(int)>& array) {
  const Formula::Node& node = formula.nodes[index];
  if (node.operation == Operation::input) return array(node.index);
  if (node.operation == Operation::scalar) return 3;
  // Not the real arithmetic, but as sensitive to the order of operands.
  double value = node.number + static_cast<int>(node.operation);
  double weight = 1;
  for (const int operand : node.operands) {
    value += weight * std::sin(value_of(formula, operand, array));
    weight += facts_of(node.operation).commutes ? 0 : 1;
  }
  return value;
}

TEST(Expression, AKeyComputesWhatWasTypedAndIsItsOwnKey) {
  std::mt19937 rng(1);
  int accepted = 0;
  for (int i = 0; i < 600; ++i) {
    const std::string text = random_text(rng);
    if (!refusal(text, {"k"}).starts_with("accepted")) continue;
    ++accepted;
    const OpPtr op = expression(text, {"k"});
    const OpPtr stored = find_op(op->key);
    ASSERT_NE(stored, nullptr) << text << " gave " << op->key;

    const NamedFormula typed = parse_formula(text, {"k"});
    const auto by_name = [&](int array) -> double { return typed.array_names[array][0]; };
    const auto by_place = [&](int array) -> double { return op->operands[array].name[0]; };
    const Formula& formula = stored->formula;
    for (const Operand& output : filtered(op->signature, &Operand::is_written)) {
      const auto result = formula.arrays[op->array_index(output.name)].result;
      const auto typed_result = typed.arrays[index_in(typed.array_names, output.name)].result;
      ASSERT_NEAR(value_of(formula, result.value_or(0), by_place),
                  value_of(typed, typed_result.value_or(0), by_name), 1e-6)
          << text << " gave " << op->key;
    }
  }
  EXPECT_GT(accepted, 200);
}

TEST(Op, AKeyFromElsewhereIsUnknownRatherThanGuessed) {
  for (const char* key :
       {"", "axpy", "z = x + y", "sum_rows rows=17", "sum_rows rows=2", "\"</script>"})
    EXPECT_EQ(find_op(key), nullptr) << key;
}

TEST(Op, AHugeKeyIsUnknownAtOnce) {
  std::string key;
  for (int i = 1; i <= 200'000; ++i) key += " s" + std::to_string(i);
  const auto start = std::chrono::steady_clock::now();
  EXPECT_EQ(find_op(key), nullptr);
  EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::seconds(5));
}

TEST(Op, InterleavedRowsArePaddedButCountedWithout) {
  const OpPtr op = op_for({{"op", "sum_rows"}, {"rows", "3"}, {"layout", "interleaved"}});
  const Problem problem{{op->key, Dtype::f16}, 65};
  EXPECT_EQ(op->arrays(problem).front().elements, 3 * 128);
  EXPECT_EQ(op->bytes_moved(problem), 4 * 65 * 2);
  EXPECT_EQ(op->flops(problem), 2 * 65);
}

}  // namespace
}  // namespace vectune
