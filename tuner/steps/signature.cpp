#include "tuner/steps/signature.hpp"

#include <fmt/format.h>

#include "tuner/codegen/source_text.hpp"

namespace vectune {

std::vector<std::string> declared_parameters(const Op& op, Dtype dtype,
                                             const std::string& element) {
  std::vector<std::string> declared = parameter_names(op);
  for (std::size_t i = 0; i < declared.size(); ++i) {
    const Operand& operand = op.signature[i];
    const std::string type = operand.is_scalar()    ? operand.cpp_type(dtype)
                             : operand.is_written() ? element + '*'
                                                    : "const " + element + '*';
    declared[i].insert(0, type + ' ');
  }
  for (const std::string& axis : op.axes) declared.push_back("size_t " + axis);
  if (op.has_scratch()) declared.emplace_back("void* workspace");
  return declared;
}

std::string arrays_initializer(const Op& op) {
  const auto list = [&](bool (Operand::*has_role)() const, std::string_view pattern) {
    std::vector<std::string> items = in_kernel_order(op, parameter_names(op), has_role);
    for (std::string& item : items) item = fmt::format(fmt::runtime(pattern), item);
    const bool is_long = items.size() > 2 && has_role != &Operand::is_scalar;
    return '{' + join(items, is_long ? ",\n       " : ", ") + '}';
  };
  return fmt::format("{{\n      {},\n      {}, {}, {}, {}}}",
                     list(&Operand::is_read, "reinterpret_cast<const Element*>({})"),
                     list(&Operand::is_written, "reinterpret_cast<Element*>({})"),
                     join(op.axes, ", "), op.has_scratch() ? "workspace" : "nullptr",
                     list(&Operand::is_scalar, "{}"));
}

std::vector<std::string> wrapped(const std::string& start, const std::vector<std::string>& items,
                                 std::string_view end, std::size_t columns) {
  std::vector<std::string> lines = {start};
  for (const std::string& item : items) {
    const std::string piece = item + std::string(&item == &items.back() ? end : ",");
    if (lines.back().size() + piece.size() >= columns && !trim(lines.back()).empty())
      lines.emplace_back("    ");
    lines.back() += lines.back().ends_with(',') ? ' ' + piece : piece;
  }
  return lines;
}

}  // namespace vectune
