#include "tuner/lang/constraint_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

using Op = Constraint::Op;

/// A parsed part of the text. A quoted word has no node until it meets its variable.
struct Term {
  enum class Type { number, truth, word_variable, word } type = Type::number;
  std::int64_t node = 0;
  std::size_t at = 0;
  std::string_view word;
};
using Type = Term::Type;

class Parser {
 public:
  Parser(std::string_view text, const std::vector<Variable>& variables, Type wanted)
      : text_(text), variables_(variables), wanted_(wanted) {}

  std::vector<Constraint::Node> parse() {
    if (text_.size() > Constraint::max_length) {
      throw bad_input(fmt::format("the {} {} is over the limit of {} characters", noun(),
                                  quote(text_), Constraint::max_length));
    }
    const Term whole = disjunction();
    if (position() < text_.size()) {
      throw fault(at_, text_[at_] == '=' ? "compare with '=='" : "expected an operator");
    }
    wanted_ == Type::truth ? truth(whole) : number(whole);
    return std::move(nodes_);
  }

 private:
  const char* noun() const { return wanted_ == Type::truth ? "constraint" : "quantity"; }

  Term disjunction() {
    Term left = conjunction();
    while (take("||") || take("or")) left = logical(Op::either, left, conjunction());
    return left;
  }

  Term conjunction() {
    Term left = negation();
    while (take("&&") || take("and")) left = logical(Op::both, left, negation());
    return left;
  }

  Term negation() {
    bool negate = false;
    while (take("!") || take("not")) negate = !negate;
    const Term term = comparison();
    return negate ? opposite(term) : term;
  }

  /// `a < b < c` means `a < b and b < c`.
  Term comparison() {
    Term left = sum();
    if (take("in")) return membership(left);
    if (take("not")) {
      expect("in");
      return opposite(membership(left));
    }
    std::optional<Term> chain;
    while (const auto sign = take_any({"==", "!=", "<=", ">=", "<", ">"})) {
      const Term right = sum();
      const Term link = compare(*sign, left, right);
      chain = chain ? logical(Op::both, *chain, link) : link;
      left = right;
    }
    return chain.value_or(left);
  }

  Term compare(std::string_view sign, const Term& left, const Term& right) {
    if (sign == "==") return equality(left, right);
    if (sign == "!=") return opposite(equality(left, right));
    const bool swapped = sign == ">" || sign == "<=";
    const std::int64_t a = number(left);
    const std::int64_t b = number(right);
    const Term less{Type::truth, add(Op::less, swapped ? b : a, swapped ? a : b), left.at};
    return sign.size() == 1 ? less : opposite(less);
  }

  Term equality(const Term& left, const Term& right) {
    if (left.type == Type::word && right.type == Type::word_variable) return equality(right, left);
    if (left.type != Type::word_variable) {
      return {Type::truth, add(Op::equal, number(left), number(right)), left.at};
    }
    const Variable& variable = variables_[nodes_[left.node].left];
    if (right.type != Type::word) throw fault(right.at, variable.name + " takes a word in quotes");
    const auto found = std::find(variable.words.begin(), variable.words.end(), right.word);
    if (found == variable.words.end()) {
      throw fault(right.at, unknown_word(variable.name, right.word, variable.words).what());
    }
    const std::int64_t index = add(Op::number, found - variable.words.begin());
    return {Type::truth, add(Op::equal, left.node, index), left.at};
  }

  Term membership(const Term& item) {
    const bool round = take("(");
    if (!round) expect("[");
    Term any = equality(item, sum());
    while (take(",")) any = logical(Op::either, any, equality(item, sum()));
    expect(round ? ")" : "]");
    return any;
  }

  Term sum() {
    Term left = product();
    while (const auto sign = take_any({"+", "-"})) left = arithmetic(*sign, left, product());
    return left;
  }

  Term product() {
    Term left = atom();
    while (const auto sign = take_any({"*", "//", "/", "%"}))
      left = arithmetic(*sign, left, atom());
    return left;
  }

  Term atom() {
    const std::size_t start = position();
    if (take("(")) {
      const Term inner = nested(start);
      expect(")");
      return inner;
    }
    if (take("'") || take("\"")) {
      const std::size_t end = text_.find(text_[start], at_);
      if (end == std::string_view::npos) throw fault(start, "this quote is never closed");
      at_ = end + 1;
      return {Type::word, 0, start, text_.substr(start + 1, end - start - 1)};
    }
    take("-");
    while (at_ < text_.size() && is_word_letter(text_[at_])) ++at_;
    const std::string_view word = text_.substr(start, at_ - start);
    if (const auto value = parse_integer(word))
      return {Type::number, add(Op::number, *value), start};
    if (!is_identifier(word)) throw fault(start, "expected a parameter or a whole number");
    return take("(") ? call(word, start) : variable(word, start);
  }

  Term nested(std::size_t start) {
    if (++depth_ > Constraint::max_depth)
      throw fault(start, fmt::format("brackets nest more than {} deep", Constraint::max_depth));
    const Term inner = disjunction();
    --depth_;
    return inner;
  }

  Term call(std::string_view name, std::size_t start) {
    const std::vector<std::string> names = {"cdiv", "min", "max", "isqrt"};
    constexpr std::array ops = {Op::divide_up, Op::least, Op::most, Op::root};
    const auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end()) throw fault(start, unknown_word("function", name, names).what());
    const Op op = ops[found - names.begin()];
    const std::int64_t first = number(nested(start));
    if (op != Op::root) expect(",");
    const std::int64_t second = op == Op::root ? first : number(nested(start));
    expect(")");
    return {Type::number, add(op, first, second), start};
  }

  Term variable(std::string_view name, std::size_t start) {
    std::vector<std::string> names;
    for (const Variable& known : variables_) {
      if (known.name == name) {
        const Type type = known.words.empty() ? Type::number : Type::word_variable;
        return {type, add(Op::variable, std::ssize(names)), start};
      }
      if (std::count(known.words.begin(), known.words.end(), name) != 0) {
        throw fault(start, fmt::format("put the word in quotes: '{}'", name));
      }
      names.push_back(known.name);
    }
    throw fault(start, unknown_word("parameter", name, names).what());
  }

  Term arithmetic(std::string_view sign, const Term& left, const Term& right) {
    return {Type::number, add(static_cast<Op>(sign[0]), number(left), number(right)), left.at};
  }

  Term logical(Op op, const Term& left, const Term& right) {
    const std::int64_t first = truth(left);
    return {Type::truth, add(op, first, truth(right)), left.at};
  }

  Term opposite(const Term& term) {
    const std::int64_t zero = add(Op::number, 0);
    return {Type::truth, add(Op::equal, truth(term), zero), term.at};
  }

  std::int64_t number(const Term& term) const {
    if (term.type != Type::number) throw fault(term.at, "expected a number");
    return term.node;
  }

  /// A bare parameter holds unless it is 0. Any other number is more likely a slip.
  std::int64_t truth(const Term& term) {
    if (term.type == Type::number && nodes_[term.node].op == Op::variable) {
      const std::int64_t zero = add(Op::number, 0);
      return add(Op::equal, add(Op::equal, term.node, zero), zero);
    }
    if (term.type != Type::truth) throw fault(term.at, "expected a comparison");
    return term.node;
  }

  std::int64_t add(Op op, std::int64_t left, std::int64_t right = 0) {
    nodes_.push_back({op, left, right});
    return std::ssize(nodes_) - 1;
  }

  std::size_t position() {
    return at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
  }

  bool take(std::string_view token) {
    const std::size_t end = position() + token.size();
    if (!text_.substr(at_).starts_with(token)) return false;
    if (is_word_letter(token[0]) && end < text_.size() && is_word_letter(text_[end])) return false;
    at_ = end;
    return true;
  }

  std::optional<std::string_view> take_any(std::initializer_list<std::string_view> tokens) {
    for (const std::string_view token : tokens) {
      if (take(token)) return token;
    }
    return std::nullopt;
  }

  void expect(std::string_view token) {
    if (!take(token)) throw fault(at_, fmt::format("expected '{}'", token));
  }

  Error fault(std::size_t at, std::string_view why) const {
    return bad_input(
        fmt::format("bad {}: {}\n  {}\n  {:>{}}", noun(), why, one_line(text_), "^", at + 1));
  }

  std::string_view text_;
  const std::vector<Variable>& variables_;
  Type wanted_;
  std::vector<Constraint::Node> nodes_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace

std::vector<Constraint::Node> parse_constraint(std::string_view text,
                                               const std::vector<Variable>& variables) {
  return Parser(text, variables, Type::truth).parse();
}

std::vector<Constraint::Node> parse_quantity(std::string_view text,
                                             const std::vector<Variable>& variables) {
  return Parser(text, variables, Type::number).parse();
}

}  // namespace vectune
