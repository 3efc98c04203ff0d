#include <fmt/format.h>

#include <algorithm>

#include "src/job/job.hpp"
#include "src/job/own_job.hpp"
#include "src/job/toml_values.hpp"
#include "tuner/core/file.hpp"
#include "tuner/core/text.hpp"
#include "tuner/kernel/toml.hpp"
#include "tuner/op/own_op.hpp"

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

bool is_own_key(std::string_view key) { return std::ranges::count(own_keys(), key) != 0; }

void require_known_key(std::string_view key) {
  if (is_job_key(key) || is_own_key(key)) return;
  std::vector<std::string> keys = job_keys();
  keys.insert(keys.end(), own_keys().begin(), own_keys().end());
  throw unknown_word("key", key, keys);
}

void read_parameter(std::string_view name, const toml::node& node, Job& job) {
  if (is_job_key(name)) throw bad_input(fmt::format("{} belongs above the [space] line", name));
  Parameter& parameter = job.edits.values.emplace_back(Parameter{std::string(name), {}});
  for (const std::string& text : texts_of(name, node))
    parameter.values.push_back(parse_value(text));
}

void read_key(std::string_view key, const toml::node& node, Job& job, OpRequest& request) {
  if (is_own_key(key)) {
    throw bad_input(fmt::format(
        "{} belongs below a [space] line, or in a job that names your kernel's source", key));
  }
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
    return parse_toml(read_file(path, largest_job_file));
  } catch (const toml::parse_error& error) {
    throw bad_input(fmt::format("{}:{}: not valid TOML (a job is UTF-8, with text in quotes): {}",
                                path.string(), error.source().begin.line, error.description()));
  }
}

void set_own_op(const std::string& path, const toml::table& file, const JobFlags& flags, Job& job) {
  job.ops = {own_op(read_own_kernel(path, file, flags))};
  if (!file.contains("dtype") && !flags.dtype)
    blaming(path, [&] { job.dtypes = {likely_dtype(*job.ops.front().own)}; });
}

}  // namespace

bool names_a_source(const std::string& path) { return parse_file(path).contains("source"); }

void read_job_file(const std::string& path, const Kernels& kernels, const JobFlags& flags,
                   Job& job) {
  const auto line_of = [&](const toml::key& key) { return place_of(path, key.source()); };
  const toml::table file = parse_file(path);
  const bool is_own = file.contains("source");
  OpRequest request;
  for (const auto& [key, node] : file)
    blaming(line_of(key), [&, &key = key] { require_known_key(key); });
  for (const auto& [key, node] : file) {
    const bool is_edit = key == "constraints" || (key == "space" && node.is_table());
    if (is_edit || (is_own && is_own_key(key))) continue;
    blaming(line_of(key),
            [&, &key = key, &node = node] { read_key(key.str(), node, job, request); });
  }
  if (is_own) {
    if (const OpRequest both = overridden(request, flags.op); !both.empty()) {
      throw bad_input(
          fmt::format("{}: a job with a source takes no {}. Its check says what is right", path,
                      both.begin()->first));
    }
    set_own_op(path, file, flags, job);
  } else if (flags.op.empty()) {
    const auto expr = file.find("expr");
    blaming(expr != file.end() ? line_of(expr->first) : path, [&] { set_ops(job, request); });
  } else {
    set_ops(job, overridden(request, flags.op));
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
    if (key != "space" || is_own) continue;
    for (const auto& [name, values] : *node.as_table()) edit(name, values, true);
  }
}

}  // namespace vectune
