#include "tuner/families/rowwise/anatomy.hpp"

#include <fmt/format.h>

#include <bit>
#include <numeric>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

constexpr int largest_inner_group = 256;

bool is_power_of_two(int number) { return std::has_single_bit(static_cast<unsigned>(number)); }

void find_groups(const Formula& formula, Anatomy& anatomy) {
  std::vector<int> groups;
  const auto add_divisor = [&](int columns, int grain) {
    if (columns != 0) add_once(anatomy.divisors, columns);
    anatomy.grain = std::gcd(anatomy.grain, grain);
  };
  for (const Formula::Array& array : formula.arrays)
    add_divisor(array.subscript.size, array.subscript.size);
  for (const Formula::Node& node : formula.nodes) {
    if (node.operation == Operation::rotate_half)
      add_divisor(node.index, is_power_of_two(node.index) ? 0 : node.index / 2);
    if (!is_reduction(node.operation)) continue;
    add_divisor(node.index, node.index);
    add_once(groups, node.index);
  }
  anatomy.reduces = !groups.empty();
  if (anatomy.reduces && !contains(groups, 0)) anatomy.group = std::ranges::max(groups);
  std::erase(groups, anatomy.group);
  for (const int inner : groups) {
    anatomy.inner_group = std::max(anatomy.inner_group, inner);
    if (is_power_of_two(inner) && inner <= largest_inner_group && anatomy.group % inner == 0)
      continue;
    throw bad_input(fmt::format(
        "groups of {} columns cannot be reduced beside {}. Beside a longer reduction, a group is a "
        "power of two up to {} that divides it",
        inner, anatomy.group == 0 ? "whole rows" : fmt::format("groups of {}", anatomy.group),
        largest_inner_group));
  }
  if (anatomy.grain % anatomy.least_lanes() != 0) {
    throw bad_input(
        fmt::format("with groups of {} columns inside a longer reduction, every other group, "
                    "period and half head must be a multiple of {}",
                    anatomy.inner_group, anatomy.least_lanes()));
  }
}

}  // namespace

Anatomy::Anatomy(const Formula& formula) : passes(formula.arrays.size()) {
  for (const Formula::Array& array : formula.arrays)
    uses.emplace_back(array.result ? "written" : "read");
  find_groups(formula, *this);
  std::vector<std::vector<int>> results;
  for (const Formula::Node& node : formula.nodes) {
    bool varies = node.operation == Operation::input || is_along_row(node.operation);
    for (const int operand : node.operands) varies |= is_in_tile[operand];
    is_in_tile.push_back(varies && !ends_pass(node));
    if (ends_pass(node)) results.push_back(node.operands);
    if (node.operation == Operation::rotate_half)
      uses[formula.nodes[node.operands.front()].index] = "rotated";
  }
  results.push_back(formula.results());
  const std::vector<bool> none(formula.nodes.size());
  std::vector<bool> is_computed = is_reused = none;
  for (const std::vector<int>& of_pass : results) {
    for (const int node : nodes_of_pass(formula, *this, of_pass, is_computed)) {
      if (is_computed[node]) is_reused[node] = true;
    }
    for (const int node : nodes_of_pass(formula, *this, of_pass, none)) {
      is_computed[node] = formula.nodes[node].operation != Operation::input;
      if (!is_computed[node]) ++passes[formula.nodes[node].index];
    }
  }
}

std::vector<int> nodes_of_pass(const Formula& formula, const Anatomy& anatomy,
                               const std::vector<int>& results, const std::vector<bool>& is_given) {
  std::vector<int> needed = results;
  std::vector<int> nodes;
  for (int i = static_cast<int>(formula.nodes.size()); i-- > 0;) {
    if (!anatomy.is_in_tile[i] || !contains(needed, i)) continue;
    nodes.insert(nodes.begin(), i);
    const Formula::Node& node = formula.nodes[i];
    if (node.operation != Operation::rotate_half && !is_given[i]) append(needed, node.operands);
  }
  return nodes;
}

Dtype real_of(const Formula& formula, Dtype dtype) {
  const auto needs_f64 = [&](const Formula::Array& array) {
    const Dtype own = array.type.value_or(dtype);
    return element_bytes(own) >= 4 && own != Dtype::f32;
  };
  return dtype == Dtype::f64 || std::ranges::any_of(formula.arrays, needs_f64) ? Dtype::f64
                                                                               : Dtype::f32;
}

}  // namespace vectune
