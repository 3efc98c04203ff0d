#include <fmt/format.h>

#include "tuner/core/error.hpp"
#include "tuner/kernel/templates.hpp"
#include "tuner/kernel/toml.hpp"

namespace vectune {
namespace {

using View = toml::node_view<const toml::node>;

template <class T>
const auto& expect(View node) {
  if (const auto* found = node.as<T>()) return *found;
  throw bad_input("an entry is missing or has the wrong type");
}

Value value_of(View node) {
  if (node.is_integer()) return *expect<std::int64_t>(node);
  return *expect<std::string>(node);
}

SpaceDefinition read_definition(const toml::table& file) {
  SpaceDefinition definition;
  for (const toml::node& node : expect<toml::array>(file["parameters"])) {
    const View entry(node);
    Parameter parameter{*expect<std::string>(entry["name"]), {}};
    for (const toml::node& value : expect<toml::array>(entry["values"])) {
      parameter.values.push_back(value_of(View(value)));
    }
    if (parameter.values.empty()) throw bad_input(parameter.name + " has no values");
    definition.default_config.settings.push_back({parameter.name, value_of(entry["default"])});
    definition.parameters.push_back(std::move(parameter));
  }
  for (const toml::node& node : expect<toml::array>(file["rules"])) {
    const View rule(node);
    definition.rules.push_back(
        {*expect<std::string>(rule["holds"]), *expect<std::string>(rule["why"])});
  }
  for (const toml::node& node : expect<toml::array>(file["worthwhile"])) {
    definition.worthwhile.push_back(*expect<std::string>(View(node)));
  }
  return definition;
}

std::vector<SpaceDefinition::Fact> facts_about(const Op& op) {
  const int layout = op.kind == Op::Kind::sum_rows ? 1 + static_cast<int>(op.row_sum.layout) : 0;
  return {{{"inputs"}, op.formula.inputs()},
          {{"outputs"}, op.formula.outputs()},
          {{"layout", {"separate", "planar", "interleaved"}}, layout},
          {{"producers", {"none", "store", "atomic", "vector_atomic"}},
           static_cast<int>(op.row_sum.producers)}};
}

}  // namespace

SpaceDefinition Templates::space_definition(const Op& op) const {
  if (op.own) return op.own->space;
  const std::string name = op.kind == Op::Kind::sum ? "sum_space.toml" : "space.toml";
  SpaceDefinition definition;
  try {
    definition = read_definition(parse_toml(text(name)));
  } catch (const toml::parse_error& error) {
    throw bad_input(fmt::format("{}:{}: {}", name, error.source().begin.line, error.description()));
  } catch (const Error& error) {
    throw bad_input(name + ": " + error.what());
  }
  definition.facts = facts_about(op);
  for (Setting& setting : definition.default_config.settings) {
    if (op.row_sum.producers == RowSum::Producers::atomic && setting.name == "vec_bytes")
      setting.value = 4;
  }
  return definition;
}

}  // namespace vectune
