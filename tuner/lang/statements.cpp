#include "tuner/lang/statements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "tuner/core/text.hpp"
#include "tuner/lang/named_numbers.hpp"
#include "tuner/lang/terms.hpp"

namespace vectune {
namespace {

/// What the statements so far have done with a name.
struct Name {
  std::string text;
  std::size_t first_at = 0;
  bool is_scalar = false;
  std::optional<int> leaf;   // Its value from before the statements, if that is read.
  std::optional<int> value;  // What was last assigned to it.
  bool value_is_read = false;

  bool is_temporary() const { return !leaf && value_is_read; }
};

class StatementParser {
 public:
  StatementParser(std::string_view text, const std::vector<std::string>& scalars, int max_depth)
      : scanner_(text), scalars_(scalars), max_depth_(max_depth) {}

  NamedFormula parse() {
    do {
      statement();
      const bool is_ended = scanner_.take(";") || scanner_.is_on_new_line() || scanner_.at_end();
      const std::size_t at = scanner_.position();
      if (!is_ended) {
        throw scanner_.fault(at, scanner_.take("^") ? "write a power as **"
                                 : scanner_.take("=")
                                     ? "compare with ==, or end the statement with ;"
                                     : "expected an operator or ';'");
      }
      while (scanner_.take(";")) continue;
    } while (!scanner_.at_end());
    return finish();
  }

 private:
  void statement() {
    const std::size_t at = scanner_.position();
    const std::optional<std::string> target = scanner_.take_name();
    skip_index(scanner_);
    std::optional<Operation> update;
    for (const Operation each : {Operation::add, Operation::sub, Operation::mul, Operation::div}) {
      if (!update && scanner_.take(facts_of(each).sign + '=')) update = each;
    }
    if (!target || (!update && !scanner_.take("="))) {
      throw scanner_.fault(target ? scanner_.position() : at,
                           "expected an assignment, such as c = a + b");
    }
    Name& name = name_at(*target, at);
    if (name.is_scalar) throw scanner_.fault(at, "a scalar cannot be assigned");
    const auto reader = [this](const std::string& text, std::size_t where) {
      return read(text, where);
    };
    const int term = parse_term(scanner_, formula_, reader, max_depth_);
    if (!name.value) assigned_.push_back(*target);
    name.value = update ? formula_.add({*update, {read(*target, at), term}}) : term;
    name.value_is_read = false;
  }

  Name& name_at(const std::string& text, std::size_t at) {
    const auto found = std::ranges::find(names_, text, &Name::text);
    if (found != names_.end()) return *found;
    return names_.emplace_back(Name{text, at, std::ranges::count(scalars_, text) > 0});
  }

  int read(const std::string& text, std::size_t at) {
    const bool is_new =
        std::ranges::count(names_, text, &Name::text) + std::ranges::count(scalars_, text) == 0;
    if (const auto number = is_new ? named_number(text) : std::nullopt)
      return formula_.add({.number = *number});
    if (is_new && lowercase(text) == "nan")
      throw scanner_.fault(at, "there is no number NaN: pass it as a scalar");
    Name& name = name_at(text, at);
    if (name.value) {
      name.value_is_read = true;
      return *name.value;
    }
    // `finish` gives it its number. Until then its place in the text tells it from the others.
    const Operation kind = name.is_scalar ? Operation::scalar : Operation::input;
    name.leaf = formula_.add({kind, {}, static_cast<int>(name.first_at)});
    return *name.leaf;
  }

  std::vector<bool> nodes_in_use() const {
    std::vector<bool> used(formula_.nodes.size());
    for (const Name& name : names_) {
      if (name.value && !name.is_temporary()) used[*name.value] = true;
    }
    for (std::size_t i = used.size(); i-- > 0;) {
      if (!used[i]) continue;
      for (const int operand : formula_.nodes[i].operands) used[operand] = true;
    }
    return used;
  }

  NamedFormula finish() {
    for (const std::string& scalar : scalars_) {
      if (std::ranges::count(names_, scalar, &Name::text) == 0)
        throw bad_input("the scalar " + quote(scalar) + " is not in the expression");
    }
    const std::vector<bool> used = nodes_in_use();
    NamedFormula named{formula_, {}, {}, assigned_};
    for (const Name& name : names_) {
      if (name.is_temporary()) continue;
      if (name.leaf && !used[*name.leaf])
        throw scanner_.fault(name.first_at, quote(name.text) + " is read, but affects no output");
      std::vector<std::string>& list = name.is_scalar ? named.scalar_names : named.array_names;
      const std::size_t most = name.is_scalar ? Formula::max_scalars : Formula::max_arrays;
      if (list.size() == most) {
        throw scanner_.fault(name.first_at, fmt::format("more than {} {}", most,
                                                        name.is_scalar ? "scalars" : "arrays"));
      }
      if (name.leaf) named.nodes[*name.leaf].index = static_cast<int>(list.size());
      if (!name.is_scalar) named.arrays.push_back({name.leaf.has_value(), name.value});
      list.push_back(name.text);
    }
    named.scalars = static_cast<int>(named.scalar_names.size());
    return named;
  }

  Scanner scanner_;
  const std::vector<std::string>& scalars_;
  int max_depth_;
  Formula formula_;
  std::deque<Name> names_;
  std::vector<std::string> assigned_;
};

}  // namespace

NamedFormula parse_formula(std::string_view text, const std::vector<std::string>& scalars,
                           TextLimits limits) {
  if (text.size() > limits.length) {
    throw bad_input(fmt::format("the expression has {} characters, over the limit of {}",
                                text.size(), limits.length));
  }
  return StatementParser(text, scalars, limits.depth).parse();
}

}  // namespace vectune
