#include "tuner/lang/quantity.hpp"

#include <fmt/format.h>

#include "tuner/lang/constraint_parser.hpp"

namespace vectune {
namespace {

using Op = Constraint::Op;

std::string applied(Op op, const std::string& left, const std::string& right, Language language) {
  static const std::map<Op, const char*> forms = {
      {Op::either, "({} || {})"},      {Op::both, "({} && {})"},   {Op::equal, "({} == {})"},
      {Op::divide_up, "cdiv({}, {})"}, {Op::least, "min({}, {})"}, {Op::most, "max({}, {})"},
      {Op::root, "isqrt({})"}};
  static const std::map<Op, const char*> python_forms = {{Op::either, "({} or {})"},
                                                         {Op::both, "({} and {})"},
                                                         {Op::divide, "div({}, {})"},
                                                         {Op::remainder, "rem({}, {})"}};
  const auto& table =
      language == Language::python && python_forms.contains(op) ? python_forms : forms;
  if (const auto form = table.find(op); form != table.end())
    return fmt::format(fmt::runtime(form->second), left, right);
  return fmt::format("({} {} {})", left, static_cast<char>(op), right);
}

}  // namespace

Quantity::Quantity(std::string_view text, const std::vector<Variable>& variables)
    : nodes_(parse_quantity(text, variables)) {}

std::string code_of(const std::vector<Constraint::Node>& nodes,
                    std::span<const std::int64_t> values,
                    const std::map<std::size_t, std::string>& open, Language language) {
  std::vector<std::string> texts;
  std::vector<bool> is_open;
  for (const auto& [op, left, right] : nodes) {
    const bool is_leaf = op == Op::number || op == Op::variable;
    is_open.push_back(is_leaf ? op == Op::variable && open.contains(left)
                              : is_open[left] || is_open[right]);
    const auto known =
        is_open.back() ? std::nullopt : value_of(std::span(nodes).first(is_open.size()), values);
    texts.push_back(known     ? fmt::format("{}{}", *known, language == Language::cpp ? "LL" : "")
                    : is_leaf ? open.at(left)
                              : applied(op, texts[left], texts[right], language));
  }
  return texts.back();
}

}  // namespace vectune
