#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace vectune {

/// A parameter's value: a number or a name.
using Value = std::variant<std::int64_t, std::string>;

/// A number if the text is one, else a name.
Value parse_value(std::string_view text);
std::string to_string(const Value& value);

struct Setting {
  std::string name;
  Value value;

  bool operator==(const Setting&) const = default;
};

/// One point of a space, in the order of the space's parameters.
struct Config {
  std::vector<Setting> settings;

  /// Null if the config has no such parameter.
  const Value* find(std::string_view name) const;
  std::int64_t number(std::string_view name) const;
  const std::string& word(std::string_view name) const;

  bool operator==(const Config&) const = default;
};

/// Reads "kernel=plain,block=256". Names and values hold only letters, digits and '_', so a config
/// from any source is safe to put into generated code.
Config parse_config(std::string_view text);
std::string to_string(const Config& config);

}  // namespace vectune
