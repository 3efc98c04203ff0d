#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tuner/core/problem.hpp"
#include "tuner/lang/constraint.hpp"
#include "tuner/space/space.hpp"

namespace vectune {

/// A template's space as its file states it, for every problem and architecture.
struct SpaceDefinition {
  struct Rule {
    std::string holds;
    std::string why;
  };

  /// Something fixed that rules may name, such as how many inputs the op has.
  struct Fact {
    Variable variable;
    std::int64_t value = 0;
  };

  std::vector<Parameter> parameters;  ///< The first chooses the branch.
  Config default_config;
  std::vector<Rule> rules;
  std::vector<std::string> worthwhile;
  /// By a parameter's name, the one that it can override. A job that narrows only that one keeps
  /// this at its default.
  std::map<std::string, std::string> overrides;
  std::vector<Fact> facts;
};

/// What a job changes.
struct SpaceEdits {
  std::vector<Parameter> values;
  std::vector<std::string> constraints;
};

/// Where a config is to run.
struct Target {
  Problem problem;
  int arch = 0;
};

/// Decides which configs are legal, and makes the space to search for a target.
class SpaceRules {
 public:
  static constexpr std::size_t max_values = 64;

  /// Constraints may name the axes. Unless one of them is called so, `n` is their product.
  explicit SpaceRules(SpaceDefinition definition, std::vector<std::string> axes = {"n"});

  const Config& default_config() const { return definition_.default_config; }

  /// Gives the parameters that `partial` leaves out their defaults. Throws bad input for an unknown
  /// parameter or a value that no target allows.
  Config complete(const Config& partial) const;

  /// The complete config for "block=512,unroll=2", or for "default".
  Config parse(std::string_view text) const;

  /// Why a complete config cannot run on the target, or nothing if it can.
  std::optional<std::string> objection(const Config& config, const Target& target) const;

  /// Throws bad input for edits that are wrong on every target. The space may be empty.
  Space space(const Target& target, const SpaceEdits& edits) const;

  /// Whether some rule or constraint names `n` or an axis.
  bool depends_on_shape(const SpaceEdits& edits) const;

  /// The same for edits that ask for the same search.
  std::string identity(const SpaceEdits& edits) const;

 private:
  std::size_t index_of(const std::string& parameter) const;
  std::int64_t encode(std::size_t parameter, const Value& value) const;
  std::vector<std::int64_t> encode(const Config& config, const Target& target) const;
  std::vector<Parameter> edited(const SpaceEdits& edits) const;
  std::vector<Constraint> constraints(const SpaceEdits& edits) const;

  SpaceDefinition definition_;
  std::vector<std::string> axes_;
  std::vector<Variable> variables_;  // The parameters, the target, the facts, then named axes.
  std::vector<Constraint> rules_;
};

}  // namespace vectune
