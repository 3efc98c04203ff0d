#include "tuner/space/rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

using Codes = std::vector<std::vector<std::int64_t>>;

/// Whether the constraint names no parameter but the branch and `parameter`.
bool concerns_only(const Constraint& constraint, std::size_t parameter, std::size_t count) {
  return std::all_of(constraint.uses().begin(), constraint.uses().end(), [&](std::size_t used) {
    return used == 0 || used == parameter || used >= count;
  });
}

/// Each branch with the values that are not ruled out on their own, which keeps sampling cheap.
std::vector<Branch> find_branches(const Codes& codes, const std::vector<Constraint>& constraints,
                                  std::vector<std::int64_t> values) {
  std::vector<Branch> branches;
  for (const std::int64_t branch_code : codes[0]) {
    Branch& branch = branches.emplace_back(codes.size());
    for (std::size_t p = 0; p < codes.size(); ++p) {
      for (std::size_t i = 0; i < codes[p].size(); ++i) {
        values[0] = branch_code;
        values[p] = codes[p][i];
        const auto forbids = [&](const Constraint& constraint) {
          return concerns_only(constraint, p, codes.size()) && !constraint.holds(values);
        };
        if (values[0] == branch_code &&
            std::none_of(constraints.begin(), constraints.end(), forbids)) {
          branch[p].push_back(static_cast<std::uint16_t>(i));
        }
      }
    }
  }
  return branches;
}

}  // namespace

SpaceRules::SpaceRules(SpaceDefinition definition, std::vector<std::string> axes)
    : definition_(std::move(definition)), axes_(std::move(axes)) {
  for (const Parameter& parameter : definition_.parameters) {
    Variable& variable = variables_.emplace_back(Variable{parameter.name, {}});
    if (parameter.ordered()) continue;
    for (const Value& value : parameter.values) variable.words.push_back(to_string(value));
  }
  variables_.insert(variables_.end(),
                    {{"arch", {}}, {"element_bytes", {}}, {"n", {}}, {"cache", cache_names()}});
  for (const auto& fact : definition_.facts) variables_.push_back(fact.variable);
  for (const std::string& axis : axes_) {
    if (axis != "n") variables_.push_back({axis, {}});
  }
  for (const auto& rule : definition_.rules) rules_.emplace_back(rule.holds, variables_);
}

std::size_t SpaceRules::index_of(const std::string& parameter) const {
  return parse_name<std::size_t>("parameter", parameter,
                                 mapped(definition_.parameters, &Parameter::name));
}

std::int64_t SpaceRules::encode(std::size_t parameter, const Value& value) const {
  const auto& [name, words] = variables_[parameter];
  if (!words.empty()) return parse_name<std::int64_t>(name, to_string(value), words);
  const auto* number = std::get_if<std::int64_t>(&value);
  if (number == nullptr) {
    throw bad_input(fmt::format("{} takes a whole number, not {}", name, quote(to_string(value))));
  }
  const std::vector<std::int64_t> values(variables_.size(), *number);
  for (std::size_t r = 0; r < rules_.size(); ++r) {
    const auto& uses = rules_[r].uses();
    if (std::count(uses.begin(), uses.end(), parameter) == std::ssize(uses) &&
        !rules_[r].holds(values)) {
      throw bad_input(
          fmt::format("{}={} is not allowed: {}", name, *number, definition_.rules[r].why));
    }
  }
  return *number;
}

std::vector<std::int64_t> SpaceRules::encode(const Config& config, const Target& target) const {
  std::vector<std::int64_t> values;
  for (const Setting& setting : config.settings)
    values.push_back(encode(values.size(), setting.value));
  const Workload& workload = target.problem.workload;
  const Extents extents = target.problem.extents();
  const std::uint64_t n =
      contains(axes_, "n") ? extents.at(index_in(axes_, "n")) : target.problem.n;
  values.insert(values.end(), {target.arch, element_bytes(workload.dtype),
                               static_cast<std::int64_t>(n), static_cast<int>(workload.cache)});
  for (const auto& fact : definition_.facts) values.push_back(fact.value);
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    if (axes_[i] != "n") values.push_back(static_cast<std::int64_t>(extents.at(i)));
  }
  return values;
}

Config SpaceRules::complete(const Config& partial) const {
  Config config = default_config();
  for (const Setting& setting : partial.settings) {
    const std::size_t p = index_of(setting.name);
    encode(p, setting.value);
    config.settings[p].value = setting.value;
  }
  return config;
}

Config SpaceRules::parse(std::string_view text) const {
  return complete(text == "default" ? Config() : parse_config(text));
}

std::optional<std::string> SpaceRules::objection(const Config& config, const Target& target) const {
  const std::vector<std::int64_t> values = encode(config, target);
  for (std::size_t r = 0; r < rules_.size(); ++r) {
    if (!rules_[r].holds(values)) return definition_.rules[r].why;
  }
  return std::nullopt;
}

std::vector<Parameter> SpaceRules::edited(const SpaceEdits& edits) const {
  std::vector<Parameter> parameters = definition_.parameters;
  for (const Parameter& edit : edits.values) {
    const std::size_t p = index_of(edit.name);
    if (edit.values.empty() || edit.values.size() > max_values) {
      throw bad_input(fmt::format("{} needs from 1 to {} values", edit.name, max_values));
    }
    for (const Value& value : edit.values) encode(p, value);
    const std::set<Value> distinct(edit.values.begin(), edit.values.end());
    parameters[p].values.assign(distinct.begin(), distinct.end());
  }
  const auto is_narrowed = [&](const std::string& name) {
    return contains(edits.values, name, &Parameter::name) ||
           std::ranges::any_of(edits.constraints, [&](const std::string& text) {
             return contains(Constraint(text, variables_).uses(), index_of(name));
           });
  };
  for (const auto& [name, overridden] : definition_.overrides) {
    if (is_narrowed(overridden) && !is_narrowed(name))
      parameters[index_of(name)].values = {*default_config().find(name)};
  }
  return parameters;
}

std::vector<Constraint> SpaceRules::constraints(const SpaceEdits& edits) const {
  std::vector<Constraint> all;
  for (const std::string& text : edits.constraints) all.emplace_back(text, variables_);

  // What the job asks for by name is searched even where the template thinks it pointless.
  std::set<std::size_t> chosen;
  for (const Parameter& edit : edits.values) chosen.insert(index_of(edit.name));
  for (const std::string& text : definition_.worthwhile) {
    Constraint advice(text, variables_);
    if (!chosen.contains(advice.uses().front())) all.push_back(std::move(advice));
  }
  all.insert(all.end(), rules_.begin(), rules_.end());
  return all;
}

Space SpaceRules::space(const Target& target, const SpaceEdits& edits) const {
  std::vector<Parameter> parameters = edited(edits);
  Codes codes(parameters.size());
  for (std::size_t p = 0; p < parameters.size(); ++p) {
    for (const Value& value : parameters[p].values) codes[p].push_back(encode(p, value));
  }
  std::vector<Constraint> all = constraints(edits);
  std::vector<std::int64_t> values = encode(default_config(), target);
  std::vector<Branch> branches = find_branches(codes, all, values);

  // The branches already meet the constraints on single parameters.
  std::erase_if(all, [&](const Constraint& constraint) {
    for (std::size_t p = 0; p < codes.size(); ++p) {
      if (concerns_only(constraint, p, codes.size())) return true;
    }
    return false;
  });
  auto admits = [codes, all, values](const Point& point) mutable {
    for (std::size_t p = 0; p < point.size(); ++p) values[p] = codes[p][point[p]];
    return std::all_of(all.begin(), all.end(),
                       [&](const Constraint& constraint) { return constraint.holds(values); });
  };
  return {std::move(parameters), std::move(admits), std::move(branches)};
}

bool SpaceRules::depends_on_shape(const SpaceEdits& edits) const {
  const auto is_extent = [&](std::size_t used) {
    return variables_[used].name == "n" || contains(axes_, variables_[used].name);
  };
  return std::ranges::any_of(constraints(edits), [&](const Constraint& constraint) {
    return std::ranges::any_of(constraint.uses(), is_extent);
  });
}

std::string SpaceRules::identity(const SpaceEdits& edits) const {
  std::set<std::string> parts;
  for (const Parameter& parameter : edited(edits)) {
    for (const Value& value : parameter.values)
      parts.insert(parameter.name + '=' + to_string(value));
  }
  for (const Constraint& constraint : constraints(edits)) parts.insert(constraint.canonical());
  return fingerprint(join({parts.begin(), parts.end()}, "\n"));
}

}  // namespace vectune
