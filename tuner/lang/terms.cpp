#include "tuner/lang/terms.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "tuner/core/text.hpp"
#include "tuner/lang/named_numbers.hpp"

namespace vectune {
namespace {

constexpr std::string_view modules = "torch nn functional special F np numpy jnp math tl std";

/// A function that is written in terms of others. Its arguments are x, y and z.
struct Shorthand {
  int arity;
  std::string_view text;
};

const std::map<std::string, Shorthand>& shorthands() {
  static const std::map<std::string, Shorthand> table = {
      {"clamp", {3, "x < y ? y : x > z ? z : x"}},
      {"elu", {1, "x > 0 ? x : expm1(x)"}},
      {"leaky_relu", {2, "x < 0 ? x * y : x"}},
      {"mish", {1, "x * tanh(softplus(x))"}},
      {"relu", {1, "x < 0 ? 0 : x"}},
      {"where", {3, "x ? y : z"}}};
  return table;
}

std::map<std::string, Operation> plain_functions() {
  std::map<std::string, Operation> table;
  for (const Operation operation : all_operations()) {
    const OperationFacts& facts = facts_of(operation);
    if (facts.arity > 0 && facts.sign.empty()) table[facts.name] = operation;
  }
  return table;
}

/// C has `expf`, `fabs` and `fmaxf`.
std::optional<Operation> find_function(const std::string& name) {
  static const std::map<std::string, Operation> table = plain_functions();
  for (const auto& [known, operation] : table) {
    for (const std::string& spelling : {known, known + 'f', 'f' + known, 'f' + known + 'f'}) {
      if (spelling == name) return operation;
    }
  }
  return std::nullopt;
}

/// A method for each level of precedence, the loosest first.
class TermParser {
 public:
  TermParser(Scanner& scanner, Formula& formula, const NameReader& read_name, int max_depth)
      : scanner_(scanner), formula_(formula), read_name_(read_name), max_depth_(max_depth) {}

  int choice() {
    const int condition = either();
    if (!scanner_.take("?")) return condition;
    const int then = nested(&TermParser::choice);
    scanner_.expect(":");
    return node(Operation::select, {condition, then, nested(&TermParser::choice)});
  }

 private:
  int either() {
    int left = both();
    while (scanner_.take("||")) left = node(Operation::select, {left, constant(1), truth(both())});
    return left;
  }

  int both() {
    int left = comparison();
    while (scanner_.take("&&"))
      left = node(Operation::select, {left, truth(comparison()), constant(0)});
    return left;
  }

  int comparison() {
    const int left = sum();
    const std::optional<int> compared = compare(left);
    const std::size_t at = scanner_.position();
    if (compared && compare(left)) throw scanner_.fault(at, "join two comparisons with &&");
    return compared.value_or(left);
  }

  std::optional<int> compare(int left) {
    if (scanner_.take("<")) return node(Operation::less, {left, sum()});
    if (scanner_.take("<=")) return node(Operation::less_equal, {left, sum()});
    if (scanner_.take(">")) return node(Operation::less, {sum(), left});
    if (scanner_.take(">=")) return node(Operation::less_equal, {sum(), left});
    if (scanner_.take("==")) return node(Operation::equal, {left, sum()});
    if (scanner_.take("!=")) return node(Operation::not_equal, {left, sum()});
    return std::nullopt;
  }

  int sum() { return chain(Operation::add, Operation::sub, &TermParser::product); }
  int product() { return chain(Operation::mul, Operation::div, &TermParser::signed_term); }

  int chain(Operation one, Operation other, int (TermParser::*operand)()) {
    for (int left = (this->*operand)();;) {
      const bool is_one = scanner_.take(facts_of(one).sign);
      if (!is_one && !scanner_.take(facts_of(other).sign)) return left;
      left = node(is_one ? one : other, {left, (this->*operand)()});
    }
  }

  int signed_term() {
    if (scanner_.take("+")) return nested(&TermParser::signed_term);
    if (scanner_.take("!"))
      return node(Operation::equal, {nested(&TermParser::signed_term), constant(0)});
    if (scanner_.take("-")) {
      const int term = nested(&TermParser::signed_term);
      const Formula::Node& what = formula_.nodes[term];
      return what.operation == Operation::constant ? constant(-what.number)
                                                   : node(Operation::neg, {term});
    }
    int base = primary();
    while (scanner_.take(".")) base = method(base);
    return scanner_.take("**") ? power(base, nested(&TermParser::signed_term)) : base;
  }

  int primary() {
    const std::size_t at = scanner_.position();
    if (scanner_.take("(")) {
      const int inner = nested(&TermParser::choice);
      scanner_.expect(")");
      return inner;
    }
    if (const auto number = scanner_.take_number()) return constant(*number);
    std::optional<std::string> name = scanner_.take_name();
    bool is_qualified = false;
    while (name && is_among(*name, modules) && (scanner_.take(".") || scanner_.take("::"))) {
      name = scanner_.take_name();
      is_qualified = true;
    }
    if (!name) throw scanner_.fault(at, "expected a name, a number or '('");
    if (scanner_.take("(")) return call(*name, at, {}, is_qualified);
    if (is_qualified) {
      const std::optional<double> number = named_number(*name == "e" ? "M_E" : *name);
      if (!number) throw scanner_.fault(at, quote(*name) + " is no function or number");
      return constant(*number);
    }
    return read_name_(*name, at, take_subscript(scanner_));
  }

  /// As in torch, `x.pow(2)` is `pow(x, 2)`.
  int method(int object) {
    const std::size_t at = scanner_.position();
    const std::optional<std::string> name = scanner_.take_name();
    if (!name || !scanner_.take("("))
      throw scanner_.fault(at, "expected a function, as in x.pow(2)");
    if (*name == "where") throw scanner_.fault(at, "write where(condition, x, y)");
    return call(*name, at, {object}, true);
  }

  /// From after its first argument. In torch and NumPy, `x.sum()` has another meaning: of all rows.
  int along_row(Operation operation, int operand, std::size_t at, bool is_torchs) {
    const bool has_more = scanner_.take(",") || (is_torchs && !scanner_.sees(")"));
    const bool is_last_axis = has_more && is_reduction(operation) && scanner_.take("-");
    if (is_last_axis && scanner_.take_number() != 1)
      throw scanner_.fault(at, "a reduction runs along a row, which is axis -1");
    if (is_torchs && is_reduction(operation) && !is_last_axis) {
      throw scanner_.fault(at, fmt::format("write {0}(x) or x.{0}(-1) for each row, and {0}(x, "
                                           "128) for each group of 128 columns",
                                           facts_of(operation).name));
    }
    const int group = has_more && !is_last_axis ? take_column_count(scanner_) : 0;
    scanner_.expect(")");
    if (operation == Operation::rotate_half) {
      if (group == 0 || group % 2 != 0)
        throw scanner_.fault(at, "give the even size of a head, as in rotate_half(x, 128)");
      if (formula_.nodes[operand].operation != Operation::input)
        throw scanner_.fault(at,
                             "rotate_half takes an array as it was given, not a computed value");
    }
    formula_.has_rows = true;
    return formula_.add({operation, {operand}, group});
  }

  int call(const std::string& name, std::size_t at, std::vector<int> arguments, bool is_torchs) {
    const std::optional<Operation> operation = find_function(name);
    if (!operation && !shorthands().contains(name)) {
      std::vector<std::string> known;
      for (const auto& entry : plain_functions()) known.push_back(entry.first);
      for (const auto& entry : shorthands()) known.push_back(entry.first);
      throw scanner_.fault(at, unknown_word("function", name, known).what());
    }
    if (operation && is_along_row(*operation)) {
      const int operand = arguments.empty() ? nested(&TermParser::choice) : arguments.front();
      return along_row(*operation, operand, at, is_torchs);
    }
    if (arguments.empty() || !scanner_.take(")")) {
      do arguments.push_back(nested(&TermParser::choice));
      while (scanner_.take(","));
      scanner_.expect(")");
    }

    const int arity = operation ? facts_of(*operation).arity : shorthands().at(name).arity;
    if (std::ssize(arguments) != arity) {
      const bool meant_row = is_among(name, "min max") && arguments.size() == 1;
      throw scanner_.fault(
          at, fmt::format("{} takes {} argument{}, not {}{}", name, arity, arity == 1 ? "" : "s",
                          arguments.size(), meant_row ? ". For a row's, write a" + name : ""));
    }
    if (is_torchs && is_among(name, "min max") && may_be_axis(arguments[1])) {
      throw scanner_.fault(at, fmt::format("in torch and NumPy that number is an axis. Write "
                                           "a{0}(x) for each row, or {0}(x, y) for each element",
                                           name));
    }
    if (operation == Operation::pow) return power(arguments[0], arguments[1]);
    if (operation) return node(*operation, arguments);
    Scanner body(shorthands().at(name).text);
    const auto argument = [&](const std::string& letter, std::size_t, const auto&) {
      return arguments[letter.front() - 'x'];
    };
    return parse_term(body, formula_, argument, max_depth_);
  }

  bool may_be_axis(int term) const {
    const Formula::Node& given = formula_.nodes[term];
    return given.operation == Operation::constant && given.number == std::trunc(given.number) &&
           std::abs(given.number) <= 3;
  }

  /// Squares and cubes are far cheaper as products.
  int power(int base, int exponent) {
    if (exponent == constant(2)) return node(Operation::mul, {base, base});
    if (exponent == constant(3)) return node(Operation::mul, {power(base, constant(2)), base});
    return node(Operation::pow, {base, exponent});
  }

  int nested(int (TermParser::*level)()) {
    if (++depth_ > max_depth_) {
      throw scanner_.fault(scanner_.position(),
                           fmt::format("nested more than {} levels deep", max_depth_));
    }
    const int result = (this->*level)();
    --depth_;
    return result;
  }

  int truth(int term) {
    const bool is_comparison =
        facts_of(formula_.nodes[term].operation).precedence == facts_of(Operation::less).precedence;
    return is_comparison ? term : node(Operation::not_equal, {term, constant(0)});
  }

  int constant(double number) { return formula_.add({.number = number}); }
  int node(Operation operation, const std::vector<int>& operands) {
    return formula_.add({operation, operands});
  }

  Scanner& scanner_;
  Formula& formula_;
  const NameReader& read_name_;
  int max_depth_;
  int depth_ = 0;
};

}  // namespace

int parse_term(Scanner& scanner, Formula& formula, const NameReader& read_name, int max_depth) {
  return TermParser(scanner, formula, read_name, max_depth).choice();
}

}  // namespace vectune
