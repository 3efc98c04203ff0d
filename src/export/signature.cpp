#include "src/export/signature.hpp"

#include <fmt/format.h>

#include <map>

#include "src/export/source_text.hpp"
#include "tuner/core/text.hpp"
#include "tuner/kernel/code.hpp"
#include "tuner/op/work.hpp"

namespace vectune {

std::vector<std::string> declared_parameters(const Op& op, Dtype dtype,
                                             const std::string& element) {
  std::vector<std::string> declared = parameter_names(op);
  for (std::size_t i = 0; i < declared.size(); ++i) {
    const Argument& argument = op.arguments[i];
    const std::string type = argument.scalar   ? real_type(dtype)
                             : argument.output ? element + '*'
                                               : "const " + element + '*';
    declared[i].insert(0, type + ' ');
  }
  declared.emplace_back("size_t n");
  if (needs_workspace(op)) declared.emplace_back("void* workspace");
  return declared;
}

std::string arrays_initializer(const Op& op) {
  const std::vector<std::string> names = parameter_names(op);
  const auto list = [&](std::optional<int> Argument::*slot, std::string_view pattern) {
    std::map<int, std::string> by_slot;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (const auto place = op.arguments[i].*slot)
        by_slot[*place] = fmt::format(fmt::runtime(pattern), names[i]);
    }
    std::vector<std::string> items;
    items.reserve(by_slot.size());
    for (const auto& entry : by_slot) items.push_back(entry.second);
    return '{' + join(items, items.size() > 2 && slot != &Argument::scalar ? ",\n       " : ", ") +
           '}';
  };
  return fmt::format("{{\n      {},\n      {}, n, {}, {}}}",
                     list(&Argument::input, "reinterpret_cast<const Element*>({})"),
                     list(&Argument::output, "reinterpret_cast<Element*>({})"),
                     needs_workspace(op) ? "workspace" : "nullptr", list(&Argument::scalar, "{}"));
}

std::vector<std::string> what_it_computes(const Op& op) {
  if (op.kind == Op::Kind::sum)
    return {"*out = x[0] + ... + x[n - 1]. Neither `out` nor the workspace need be zeroed."};
  if (op.kind == Op::Kind::expression) {
    std::vector<std::string> lines = {op.fast_math ? "For each i < n, with fast math:"
                                                   : "For each i < n:"};
    for (const std::string& line : split(op.text, '\n')) lines.push_back("  " + line);
    return lines;
  }
  std::vector<std::string> lines = {
      "out[i] = the sum of element i of k rows, for each i < n, with"};
  for (const auto& [option, value] : options_of(op.row_sum)) {
    if (option != "rows") lines.front() += fmt::format(" {}={}", option, value);
  }
  lines.emplace_back(
      op.row_sum.layout == RowSum::Layout::planar
          ? "`rows` is [k][n]."
          : "`rows` holds 128 bytes of each row in turn, and its last group is padded.");
  return lines;
}

std::string rows_bytes(const RowSum& how, Dtype dtype, const std::string& rows,
                       const std::string& n) {
  const int size = element_bytes(dtype);
  if (how.layout == RowSum::Layout::planar) return fmt::format("{} * {} * {}", n, size, rows);
  return fmt::format("({0} * {1} + {2} - 1) / {2} * {2} * {3}", n, size, RowSum::piece_bytes, rows);
}

}  // namespace vectune
