#include "tuner/lang/statements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <numeric>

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
  Subscript subscript;
  bool has_brackets = false;  // Which name an axis, and so show that it is an array.
  std::size_t assigned_at = 0;

  bool is_temporary() const { return !leaf && value_is_read && !has_brackets; }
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
    const std::optional<Subscript> subscript = take_subscript(scanner_);
    std::optional<Operation> update;
    for (const Operation each : {Operation::add, Operation::sub, Operation::mul, Operation::div}) {
      if (!update && scanner_.take(facts_of(each).sign + '=')) update = each;
    }
    if (!target || (!update && !scanner_.take("="))) {
      throw scanner_.fault(target ? scanner_.position() : at,
                           "expected an assignment, such as c = a + b");
    }
    Name& name = name_at(*target, at, subscript);
    if (name.is_scalar) throw scanner_.fault(at, "a scalar cannot be assigned");
    const auto reader = [this](const std::string& text, std::size_t where, const auto& brackets) {
      return read(text, where, brackets);
    };
    const int term = parse_term(scanner_, formula_, reader, max_depth_);
    if (!name.value) assigned_.push_back(*target);
    name.value = update ? formula_.add({*update, {read(*target, at, subscript), term}}) : term;
    name.assigned_at = at;
    name.value_is_read = false;
  }

  Name& name_at(const std::string& text, std::size_t at, const std::optional<Subscript>& brackets) {
    const Subscript subscript = brackets.value_or(Subscript());
    const auto found = std::ranges::find(names_, text, &Name::text);
    Name& name = found != names_.end()
                     ? *found
                     : names_.emplace_back(Name{.text = text,
                                                .first_at = at,
                                                .is_scalar = contains(scalars_, text),
                                                .subscript = subscript});
    if (brackets && name.is_scalar)
      throw scanner_.fault(at, quote(text) + " is a scalar, and has no rows or columns");
    if (name.subscript != subscript) {
      throw scanner_.fault(at, fmt::format("{} spans {} here, and {} before{}", quote(text),
                                           to_string(subscript), to_string(name.subscript),
                                           is_full(subscript) || is_full(name.subscript)
                                               ? ". A bare name spans both axes"
                                               : ""));
    }
    name.has_brackets |= brackets.has_value();
    formula_.has_rows |= brackets.has_value();
    return name;
  }

  int read(const std::string& text, std::size_t at, const std::optional<Subscript>& brackets) {
    const bool is_new =
        !brackets && !contains(names_, text, &Name::text) && !contains(scalars_, text);
    if (const auto number = is_new ? named_number(text) : std::nullopt)
      return formula_.add({.number = *number});
    if (is_new && lowercase(text) == "nan")
      throw scanner_.fault(at, "there is no number NaN: pass it as a scalar");
    Name& name = name_at(text, at, brackets);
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
      if (!name.is_scalar)
        named.arrays.push_back({name.leaf.has_value(), name.value, name.subscript});
      list.push_back(name.text);
    }
    named.scalars = static_cast<int>(named.scalar_names.size());
    if (named.has_rows) require_writable(named);
    return named;
  }

  /// Each element of an output must have one value, and no thread may read what another writes.
  void require_writable(const NamedFormula& named) const {
    const std::vector<int> shared = named.shared_columns();
    for (const Name& name : names_) {
      if (!name.value || name.is_temporary()) continue;
      const auto refuse = [&](const std::string& why) {
        return scanner_.fault(name.assigned_at, name.text + to_string(name.subscript) + why);
      };
      const int wanted = columns_sharing(name.subscript);
      if (!name.subscript.has_rows || name.subscript.columns == Subscript::Columns::period)
        throw refuse(" cannot be written: many rows or columns would write each of its elements");
      if (std::gcd(wanted, shared[*name.value]) != wanted) {
        throw refuse(
            wanted == 0
                ? " gets a value that differs along a row. Reduce it, as in sum(x)"
                : fmt::format(
                      " gets a value that differs within a group. Reduce it, as in amax(x, {})",
                      wanted));
      }
      const auto rotates_it = [&](const Formula::Node& node) {
        return node.operation == Operation::rotate_half && node.operands.front() == name.leaf;
      };
      if (name.leaf && (wanted != 1 || std::ranges::any_of(named.nodes, rotates_it)))
        throw refuse(" is also read for other columns, and cannot be updated. Write another array");
    }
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
