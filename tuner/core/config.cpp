#include "tuner/core/config.hpp"

#include <algorithm>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

// Far more than any space has. A dump may hold any text, and settings are found by a search.
constexpr std::ptrdiff_t most_settings = 256;

template <class T>
const T& required(const Config& config, std::string_view name) {
  const T* value = std::get_if<T>(config.find(name));
  if (value == nullptr) {
    throw bad_input("the config " + quote(to_string(config)) + " has no usable " + quote(name));
  }
  return *value;
}

}  // namespace

Value parse_value(std::string_view text) {
  if (const auto number = parse_integer(trim(text))) return *number;
  return std::string(trim(text));
}

std::string to_string(const Value& value) {
  const auto* number = std::get_if<std::int64_t>(&value);
  return number != nullptr ? std::to_string(*number) : std::get<std::string>(value);
}

const Value* Config::find(std::string_view name) const {
  for (const Setting& setting : settings) {
    if (setting.name == name) return &setting.value;
  }
  return nullptr;
}

std::int64_t Config::number(std::string_view name) const {
  return required<std::int64_t>(*this, name);
}

const std::string& Config::word(std::string_view name) const {
  return required<std::string>(*this, name);
}

Config parse_config(std::string_view text) {
  if (std::ranges::count(text, ',') >= most_settings ||
      std::ranges::count(text, '=') > most_settings) {
    throw bad_input("the config " + quote(text) + " is over the limit of " +
                    std::to_string(most_settings) + " settings");
  }
  Config config;
  for (const std::string& piece : split(text, ',')) {
    const std::vector<std::string> sides = split(piece, '=');
    if (sides.size() != 2 || !is_identifier(sides[0]) ||
        !(is_identifier(sides[1]) || parse_integer(sides[1]))) {
      throw bad_input(quote(piece) +
                      " is not a setting: write name=value, as in block=256,load=nc");
    }
    if (config.find(sides[0]) != nullptr) {
      throw bad_input("the config sets " + quote(sides[0]) + " twice");
    }
    config.settings.push_back({sides[0], parse_value(sides[1])});
  }
  return config;
}

std::string to_string(const Config& config) {
  std::string text;
  for (const Setting& setting : config.settings) {
    if (!text.empty()) text += ',';
    text += setting.name + '=' + to_string(setting.value);
  }
  return text;
}

}  // namespace vectune
