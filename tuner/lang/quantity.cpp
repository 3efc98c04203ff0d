#include "tuner/lang/quantity.hpp"

#include <fmt/format.h>

#include <map>

#include "tuner/lang/constraint_parser.hpp"

namespace vectune {
namespace {

using Op = Constraint::Op;

std::string applied(Op op, const std::string& left, const std::string& right) {
  static const std::map<Op, const char*> forms = {
      {Op::either, "({} || {})"},      {Op::both, "({} && {})"},   {Op::equal, "({} == {})"},
      {Op::divide_up, "cdiv({}, {})"}, {Op::least, "min({}, {})"}, {Op::most, "max({}, {})"},
      {Op::root, "isqrt({})"}};
  if (const auto form = forms.find(op); form != forms.end())
    return fmt::format(fmt::runtime(form->second), left, right);
  return fmt::format("({} {} {})", left, static_cast<char>(op), right);
}

}  // namespace

Quantity::Quantity(std::string_view text, const std::vector<Variable>& variables)
    : nodes_(parse_quantity(text, variables)) {}

std::string cpp_text(const std::vector<Constraint::Node>& nodes,
                     std::span<const std::int64_t> values, std::size_t open,
                     std::string_view name) {
  std::vector<std::string> texts;
  std::vector<bool> is_open;
  for (const auto& [op, left, right] : nodes) {
    const bool is_leaf = op == Op::number || op == Op::variable;
    is_open.push_back(is_leaf ? op == Op::variable && left == static_cast<std::int64_t>(open)
                              : is_open[left] || is_open[right]);
    const auto known =
        is_open.back() ? std::nullopt : value_of(std::span(nodes).first(is_open.size()), values);
    texts.push_back(known     ? fmt::format("{}LL", *known)
                    : is_leaf ? std::string(name)
                              : applied(op, texts[left], texts[right]));
  }
  return texts.back();
}

}  // namespace vectune
