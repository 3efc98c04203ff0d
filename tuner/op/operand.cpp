#include "tuner/op/operand.hpp"

#include <fmt/format.h>

#include "tuner/core/lists.hpp"

namespace vectune {
namespace {

std::string width_of(const Subscript& subscript) {
  using enum Subscript::Columns;
  if (subscript.columns == groups) return fmt::format("cols / {}", subscript.size);
  return subscript.columns == each ? "cols" : std::to_string(std::max(subscript.size, 1));
}

}  // namespace

Dtype Operand::scalar_dtype(Dtype of_workload) const {
  if (!type.empty()) return parse_dtype(type);
  return amount.empty() ? computes_in(of_workload) : Dtype::i32;
}

std::string Operand::cpp_type(Dtype of_workload) const {
  if (!spelling.empty()) return spelling;
  return cuda_type(is_array() ? dtype(of_workload) : scalar_dtype(of_workload));
}

std::vector<Operand> operands_of(const NamedFormula& named) {
  using enum Operand::Role;
  std::vector<Operand> operands;
  for (const auto& [read, result, subscript, type] : named.arrays) {
    Operand& added = operands.emplace_back(Operand{named.array_names[operands.size()],
                                                   !result ? in
                                                   : read  ? inout
                                                           : out,
                                                   "n"});
    if (type) added.type = name_of(*type);
    if (!named.has_rows) continue;
    const std::string width = width_of(subscript);
    added.amount = subscript.has_rows ? fmt::format("rows * ({})", width) : width;
    if (subscript.has_rows && subscript.columns != Subscript::Columns::none) added.stride = width;
  }
  for (const std::string& name : named.scalar_names) operands.push_back({name});
  return operands;
}

std::vector<Operand> signature_of(const std::vector<Operand>& operands) {
  std::vector<Operand> given = filtered(operands, [](const Operand& each) {
    return each.is_scalar() ? each.amount.empty()
                            : each.role != Operand::Role::scratch && !each.is_symbol;
  });
  std::ranges::stable_sort(given, {}, [](const Operand& each) {
    return std::pair(each.is_written(), each.is_scalar());
  });
  return given;
}

double timed_scalar(std::size_t index, Dtype dtype) {
  const auto place = static_cast<double>(index);
  return is_integer(dtype) ? 3 + 2 * place : 0.75 + place / 64;
}

}  // namespace vectune
