#include "tuner/lang/toml_values.hpp"

#include <fmt/format.h>

#include "tuner/core/error.hpp"

namespace vectune {

std::string text_of(std::string_view key, const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
  if (node.is_boolean()) return node.value_or(false) ? "true" : "false";
  throw bad_input(fmt::format("{} takes a string, a number, or a list of them", key));
}

std::vector<std::string> texts_of(std::string_view key, const toml::node& node) {
  const toml::array* list = node.as_array();
  if (list == nullptr) return {text_of(key, node)};
  std::vector<std::string> texts;
  for (const toml::node& item : *list) texts.push_back(text_of(key, item));
  return texts;
}

std::string line_in(const std::string& path, const toml::source_region& region) {
  return fmt::format("{}:{}", path, region.begin.line);
}

}  // namespace vectune
