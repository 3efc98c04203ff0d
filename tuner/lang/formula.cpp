#include "tuner/lang/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

/// In the order of the enum.
std::vector<OperationFacts> make_facts() {
  std::vector<OperationFacts> table = {
      {.name = "input", .for_integers = true},
      {.name = "scalar", .for_integers = true},
      {.name = "constant", .for_integers = true},
      {"sum", 1, 1},
      {"mean", 1, 1},
      {"amax", 1, 1},
      {"amin", 1, 1},
      {"rotate_half", 1, 0},
      {"add", 2, 1, "+", 4, true, true},
      {"sub", 2, 1, "-", 4, false, true},
      {"mul", 2, 1, "*", 5, true, true},
      {"div", 2, 1, "/", 5, false, false},
      {"neg", 1, 0, "-", 6, false, true},
      {"less", 2, 0, "<", 3, false, true},
      {"less_equal", 2, 0, "<=", 3, false, true},
      {"equal", 2, 0, "==", 3, true, true},
      {"not_equal", 2, 0, "!=", 3, true, true},
      {"select", 3, 0, "?", 1, false, true},
      {"abs", 1, 0, "", 0, false, true},
      {"min", 2, 1, "", 0, false, true},
      {"max", 2, 1, "", 0, false, true},
      {"fma", 3, 2, "", 0, false, true},
  };
  for (const std::string& name :
       split("sqrt floor ceil trunc rint exp exp2 expm1 log log2 log10 log1p pow rsqrt sin cos tan "
             "atan tanh erf sigmoid silu gelu gelu_tanh softplus",
             ' ')) {
    table.push_back({name, name == "pow" ? 2 : 1, 1});
  }
  return table;
}

const std::vector<OperationFacts>& facts() {
  static const std::vector<OperationFacts> table = make_facts();
  return table;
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

}  // namespace

void require_computable(const Formula& formula, Dtype dtype) {
  for (const Formula::Node& node : formula.nodes) {
    if (is_integer(dtype)) require_integer_node(node);
    if (computes_in(dtype) == Dtype::f32 && std::isfinite(node.number) &&
        std::isinf(static_cast<float>(node.number))) {
      throw bad_input(fmt::format("the number {} is past the range of f32, in which {} computes",
                                  node.number, name_of(dtype)));
    }
  }
}

const OperationFacts& facts_of(Operation operation) { return facts()[static_cast<int>(operation)]; }

std::vector<Operation> all_operations() {
  std::vector<Operation> all;
  for (std::size_t i = 0; i < facts().size(); ++i) all.push_back(static_cast<Operation>(i));
  return all;
}

int Formula::add(const Node& node) {
  Node swapped = node;
  if (facts_of(node.operation).commutes) std::swap(swapped.operands[0], swapped.operands[1]);
  const auto is_same = [&](const Node& known) {
    return (known == node || known == swapped) &&
           std::signbit(known.number) == std::signbit(node.number);
  };
  const auto place = std::find_if(nodes.begin(), nodes.end(), is_same) - nodes.begin();
  if (place == std::ssize(nodes)) nodes.push_back(node);
  return static_cast<int>(place);
}

int Formula::inputs() const {
  return static_cast<int>(std::ranges::count_if(arrays, &Array::read));
}

int Formula::outputs() const {
  return static_cast<int>(
      std::ranges::count_if(arrays, [](const Array& array) { return array.result.has_value(); }));
}

int Formula::flops() const {
  const std::vector<int> shared = has_rows ? shared_columns() : std::vector(nodes.size(), 1);
  int sum = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Operation operation = nodes[i].operation;
    if (shared[i] == 1 || is_reduction(operation)) sum += facts_of(operation).flops;
  }
  return sum;
}

bool Formula::has_approximations() const {
  return std::ranges::any_of(nodes,
                             [](const Node& node) { return node.operation >= first_approximate; });
}

int Formula::input_slot(int array) const {
  return static_cast<int>(std::count_if(arrays.begin(), arrays.begin() + array,
                                        [](const Array& each) { return each.read; }));
}

std::vector<int> Formula::results() const {
  std::vector<int> written;
  for (const Array& array : arrays) {
    if (array.result) written.push_back(*array.result);
  }
  return written;
}

std::vector<int> Formula::value_slots() const {
  std::vector<std::size_t> last_use(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const int operand : nodes[i].operands) last_use[operand] = i;
  }
  for (const int result : results()) last_use[result] = nodes.size();

  std::vector<int> slots;
  std::set<int> taken;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const int operand : nodes[i].operands) {
      if (last_use[operand] == i) taken.erase(slots[operand]);
    }
    int slot = 0;
    while (!taken.insert(slot).second) ++slot;
    slots.push_back(slot);
  }
  return slots;
}

std::vector<int> Formula::shared_columns() const {
  std::vector<int> shared;
  for (const Node& node : nodes) {
    int columns = 0;
    for (const int operand : node.operands) columns = std::gcd(columns, shared[operand]);
    if (node.operation == Operation::input) columns = columns_sharing(arrays[node.index].subscript);
    if (node.operation == Operation::rotate_half) columns = 1;
    shared.push_back(is_reduction(node.operation) ? node.index : columns);
  }
  return shared;
}

}  // namespace vectune
