#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "src/job/job.hpp"
#include "tuner/core/file.hpp"
#include "tuner/core/text.hpp"

namespace vectune {
namespace {

constexpr std::size_t largest_job_file = std::size_t{64} << 10;

const std::vector<std::string>& job_keys() {
  static const std::vector<std::string> keys = [] {
    std::vector<std::string> all = op_keys();
    all.insert(all.end(), {"dtype", "sizes", "cache", "budget", "constraints", "space"});
    return all;
  }();
  return keys;
}

bool is_job_key(std::string_view key) {
  return std::count(job_keys().begin(), job_keys().end(), key) != 0;
}

std::string text_of(std::string_view key, const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
  if (key == "fast_math" && node.is_boolean()) return node.value_or(false) ? "true" : "false";
  throw bad_input(fmt::format("{} takes a string, a number, or a list of them", key));
}

/// One value or a list, each as text.
std::vector<std::string> texts_of(std::string_view key, const toml::node& node) {
  const toml::array* list = node.as_array();
  if (list == nullptr) return {text_of(key, node)};
  std::vector<std::string> texts;
  for (const toml::node& item : *list) texts.push_back(text_of(key, item));
  return texts;
}

void read_parameter(std::string_view name, const toml::node& node, Job& job) {
  if (is_job_key(name)) throw bad_input(fmt::format("{} belongs above the [space] line", name));
  Parameter& parameter = job.edits.values.emplace_back(Parameter{std::string(name), {}});
  for (const std::string& text : texts_of(name, node))
    parameter.values.push_back(parse_value(text));
}

void read_key(std::string_view key, const toml::node& node, Job& job, OpRequest& request) {
  if (!is_job_key(key)) throw unknown_word("key", key, job_keys());
  if (key == "space") throw bad_input("space is a table: write [space] on a line of its own");
  const std::vector<std::string> texts = texts_of(key, node);
  if (key == "constraints") {
    job.edits.constraints = texts;
  } else if (texts.empty()) {
    throw bad_input(fmt::format("{} is empty: give it a value, or remove it", key));
  } else if (std::count(op_keys().begin(), op_keys().end(), key) != 0) {
    check_op_key(key, request[std::string(key)] = join(texts, key == "expr" ? "\n" : ", "));
  } else {
    set_job_key(job, key, join(texts, ", "));
  }
}

toml::table parse_file(const std::filesystem::path& path) {
  try {
    return toml::parse(read_file(path, largest_job_file));
  } catch (const toml::parse_error& error) {
    throw bad_input(fmt::format("{}:{}: not valid TOML (a job is UTF-8, with text in quotes): {}",
                                path.string(), error.source().begin.line, error.description()));
  }
}

}  // namespace

void read_job_file(const std::filesystem::path& path, const Kernels& kernels,
                   const OpRequest& flags, Job& job) {
  const auto blaming = [&](const std::string& place, auto action) {
    try {
      action();
    } catch (const Error& error) {
      throw bad_input(place + ": " + error.what());
    }
  };
  const auto line_of = [&](const toml::key& key) {
    return fmt::format("{}:{}", path.string(), key.source().begin.line);
  };
  const toml::table file = parse_file(path);
  const auto is_edit = [](const toml::key& key, const toml::node& node) {
    return key == "constraints" || (key == "space" && node.is_table());
  };
  OpRequest request;
  for (const auto& [key, node] : file) {
    if (is_edit(key, node)) continue;
    blaming(line_of(key),
            [&, &key = key, &node = node] { read_key(key.str(), node, job, request); });
  }
  if (flags.empty()) {
    const auto expr = file.find("expr");
    blaming(expr != file.end() ? line_of(expr->first) : path.string(),
            [&] { set_ops(job, request); });
  } else {
    set_ops(job, overridden(request, flags));
  }

  // Which edits are right depends on the op. Each is checked while its line is known.
  const auto edit = [&](const toml::key& key, const toml::node& node, bool is_parameter) {
    blaming(line_of(key), [&] {
      is_parameter ? read_parameter(key.str(), node, job) : read_key(key.str(), node, job, request);
      kernels.rules(job.ops.front()).identity(job.edits);
    });
  };
  for (const auto& [key, node] : file) {
    if (key == "constraints") edit(key, node, false);
    if (key != "space") continue;
    for (const auto& [name, values] : *node.as_table()) edit(name, values, true);
  }
}

}  // namespace vectune
