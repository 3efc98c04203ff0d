#include <fmt/format.h>

#include "tuner/core/text.hpp"
#include "tuner/lang/toml.hpp"
#include "tuner/op/templates.hpp"

namespace vectune {
namespace {

using View = toml::node_view<const toml::node>;

template <class T>
const auto& expect(View node) {
  if (const auto* found = node.as<T>()) return *found;
  throw bad_input("an entry is missing or has the wrong type");
}

Value setting_in(View node) {
  if (node.is_integer()) return *expect<std::int64_t>(node);
  return *expect<std::string>(node);
}

/// With each of the file's terms written out. A term may use others.
std::string expanded(const std::string& text, View terms, int depth = 0) {
  if (depth > Constraint::max_depth) throw bad_input("a term is made of itself");
  std::size_t length = 0;
  return with_words(text, [&](const std::string& word) {
    std::string piece =
        terms[word] ? '(' + expanded(*expect<std::string>(terms[word]), terms, depth + 1) + ')'
                    : word;
    length += piece.size();
    if (length > Constraint::max_length) throw bad_input(quote(text) + " is too long");
    return piece;
  });
}

SpaceDefinition read_definition(const toml::table& file) {
  SpaceDefinition definition;
  for (const toml::node& node : expect<toml::array>(file["parameters"])) {
    const View entry(node);
    Parameter parameter{*expect<std::string>(entry["name"]), {}};
    for (const toml::node& value : expect<toml::array>(entry["values"])) {
      parameter.values.push_back(setting_in(View(value)));
    }
    if (parameter.values.empty()) throw bad_input(parameter.name + " has no values");
    definition.default_config.settings.push_back({parameter.name, setting_in(entry["default"])});
    if (entry["overrides"])
      definition.overrides[parameter.name] = *expect<std::string>(entry["overrides"]);
    definition.parameters.push_back(std::move(parameter));
  }
  for (const toml::node& node : expect<toml::array>(file["rules"])) {
    const View rule(node);
    definition.rules.push_back({expanded(*expect<std::string>(rule["holds"]), file["terms"]),
                                *expect<std::string>(rule["why"])});
  }
  for (const toml::node& node : expect<toml::array>(file["worthwhile"])) {
    definition.worthwhile.push_back(expanded(*expect<std::string>(View(node)), file["terms"]));
  }
  return definition;
}

}  // namespace

SpaceDefinition Templates::space_definition(const std::string& name) const {
  try {
    return blaming(name, [&] { return read_definition(parse_toml(text(name))); });
  } catch (const toml::parse_error& error) {
    throw bad_input(fmt::format("{}:{}: {}", name, error.source().begin.line, error.description()));
  }
}

}  // namespace vectune
