#include "tuner/families/request.hpp"

#include <fmt/format.h>

#include "tuner/families/table.hpp"

namespace vectune {
namespace {

std::string parse_op_name(std::string_view text) {
  std::string name = lowercase(trim(text));
  std::replace(name.begin(), name.end(), '-', '_');
  if (contains(op_names(), name)) return name;
  if (name.find('=') != std::string::npos)
    throw bad_input(quote(text) + " is an expression: give it as expr, not as op");
  throw unknown_word("op", text, op_names());
}

/// "expr" for an expression.
std::string op_name(const OpRequest& request) {
  if (request.contains("op") && request.contains("expr"))
    throw bad_input("give op or expr, not both");
  if (request.contains("expr")) return "expr";
  return request.contains("op") ? parse_op_name(request.at("op")) : op_names().front();
}

/// What an option is for, or nothing if the op takes it.
std::optional<std::string> misplaced(const std::string& key, const std::string& op) {
  std::optional<std::string> purpose;
  for (const Family& family : families()) {
    for (const OpOption& option : family.options) {
      if (option.key != key) continue;
      if (option.only_for.empty() ? contains(family.names, op) : option.only_for == op)
        return std::nullopt;
      purpose = option.purpose;
    }
  }
  return purpose;
}

}  // namespace

std::vector<std::string> op_names() {
  std::vector<std::string> names;
  for (const Family& family : families()) append(names, family.names);
  std::erase(names, "expr");
  return names;
}

std::vector<OpOption> op_options() {
  std::vector<OpOption> options;
  for (const Family& family : families()) {
    for (const OpOption& option : family.options) add_once(options, option, &OpOption::key);
  }
  return options;
}

std::vector<std::string> op_keys() {
  std::vector<std::string> keys = {"op", "expr"};
  append(keys, mapped(op_options(), &OpOption::key));
  return keys;
}

void check_op_key(const std::string& key, const std::string& text) {
  if (key == "op") parse_op_name(text);
  for (const OpOption& option : op_options()) {
    if (option.key != key) continue;
    if (option.type.empty() && text != "true" && text != "false")
      throw bad_input(key + " is true or false");
    if (option.check == nullptr) continue;
    for (const std::string& item : split(text, ',')) option.check(key, item);
  }
}

OpRequest overridden(OpRequest file, const OpRequest& flags) {
  if (flags.contains("op") || flags.contains("expr")) {
    const std::string op = op_name(flags);
    std::erase_if(file, [&](const auto& entry) {
      return entry.first == "op" || entry.first == "expr" || misplaced(entry.first, op);
    });
  }
  for (const auto& [key, text] : flags) file[key] = text;
  return file;
}

std::vector<OpPtr> ops_of(const OpRequest& request, const Templates& templates) {
  const std::string op = op_name(request);
  for (const auto& [key, text] : request) {
    check_op_key(key, text);
    if (const auto purpose = misplaced(key, op); purpose && text != "false")
      throw bad_input(fmt::format("{} is for {}, not for {}", flag_for(key), *purpose, op));
  }
  std::vector<OpPtr> ops;
  for (const Family& family : families()) {
    if (ops.empty() && contains(family.names, op))
      ops = family.from_request(op, request, templates);
  }
  return ops;
}

std::string flag_for(std::string key) {
  std::ranges::replace(key, '_', '-');
  return "--" + key;
}

}  // namespace vectune
