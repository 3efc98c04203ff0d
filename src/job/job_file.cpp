#include <fmt/format.h>

#include "src/job/job.hpp"
#include "tuner/core/file.hpp"
#include "tuner/families/job_draft.hpp"
#include "tuner/families/job_file.hpp"
#include "tuner/families/table.hpp"

namespace vectune {
namespace {

constexpr std::size_t largest_job_file = std::size_t{64} << 10;

/// Those that a job for any op may have.
std::vector<std::string> common_keys() {
  std::vector<std::string> keys = op_keys();
  append(keys, problem_keys);
  keys.emplace_back("space");
  return keys;
}

void require_known_key(std::string_view key) {
  std::vector<std::string> keys = common_keys();
  for (const Family& family : families()) append(keys, family.job_keys);
  if (!contains(keys, key)) throw unknown_word("key", key, keys);
}

/// The family whose op the file defines, or null if it only asks for one.
const Family* defining_family(const toml::table& file) {
  for (const Family& family : families()) {
    if (family.from_job != nullptr && file.contains(family.job_keys.front())) return &family;
  }
  return nullptr;
}

void read_parameter(std::string_view name, const toml::node& node, Job& job) {
  if (contains(common_keys(), name))
    throw bad_input(fmt::format("{} belongs above the [space] line", name));
  job.edits.values.push_back({std::string(name), mapped(texts_of(name, node), parse_value)});
}

bool gives_shapes(std::string_view key) { return key == "sizes" || key == "shapes"; }

/// A shape may also be a list of its sides.
std::vector<std::string> shape_texts(const toml::node& node) {
  const toml::array* list = node.as_array();
  if (list == nullptr) return texts_of("shapes", node);
  return mapped(*list, [](const toml::node& each) { return join(texts_of("shapes", each), "x"); });
}

/// The list of `name=value` may be a table.
std::vector<std::string> option_texts(const std::string& key, const toml::node& node) {
  const toml::table* table = node.as_table();
  if (table == nullptr || !is_among(key, "types spans")) return texts_of(key, node);
  std::vector<std::string> pairs;
  for (const auto& [name, value] : *table) {
    if (contains(common_keys(), name.str()))
      throw bad_input(fmt::format("{} belongs above the [{}] line", name.str(), key));
    pairs.push_back(fmt::format("{}={}", name.str(), text_of(name, value)));
  }
  return pairs;
}

void read_key(const std::string& key, const toml::node& node, Job& job, OpRequest& request) {
  for (const Family& family : families()) {
    if (contains(family.job_keys, key))
      throw bad_input(key + " belongs below a [space] line, or in " + family.job_purpose);
  }
  if (key == "space") throw bad_input("space is a table: write [space] on a line of its own");
  const std::vector<std::string> texts =
      key == "shapes" ? shape_texts(node) : option_texts(key, node);
  if (key == "constraints") {
    job.edits.constraints = texts;
  } else if (texts.empty()) {
    throw bad_input(fmt::format("{} is empty: give it a value, or remove it", key));
  } else if (contains(op_keys(), key)) {
    check_op_key(key, request[key] = join(texts, key == "expr" ? "\n" : ", "));
  } else {
    set_job_key(job, key, join(texts, ", "));
  }
}

toml::table parse_file(const std::filesystem::path& path, const std::string& text) {
  try {
    return parse_toml(text);
  } catch (const toml::parse_error& error) {
    throw bad_input(fmt::format("{}:{}: not valid TOML (a job is UTF-8, with text in quotes): {}",
                                path.string(), error.source().begin.line, error.description()));
  }
}

}  // namespace

void read_job_file(const std::string& path, const Templates& templates, const JobFlags& flags,
                   Job& job) {
  const std::string text = read_file(path, largest_job_file);
  const toml::table file = parse_file(path, text);
  job.guesses = guesses_in(text);
  const Family* family = defining_family(file);
  OpRequest request;
  const auto at = [&](const toml::key& key, const std::function<void(const std::string&)>& read) {
    blaming(line_in(path, key.source()), [&] { read(std::string(key.str())); });
  };
  for (const auto& entry : file) at(entry.first, require_known_key);
  for (const auto& entry : file) {
    at(entry.first, [&](const std::string& key) {
      const bool is_edit = key == "constraints" || (key == "space" && entry.second.is_table());
      if (!is_edit && !gives_shapes(key) && !(family != nullptr && contains(family->job_keys, key)))
        read_key(key, entry.second, job, request);
    });
  }
  if (family != nullptr) {
    if (flags.dtype) set_job_key(job, "dtype", *flags.dtype);
    const bool names_dtype = file.contains("dtype") || flags.dtype;
    job.ops = {family->from_job(
        {path, file, overridden(request, flags.op), flags.kernel, flags.compiler_flags,
         names_dtype ? job.dtypes : std::vector<Dtype>(), flags.cache_folder, flags.data},
        templates)};
  } else if (flags.op.empty()) {
    const auto expr = file.find("expr");
    blaming(expr != file.end() ? line_in(path, expr->first.source()) : path,
            [&] { job.ops = ops_of(request, templates); });
  } else {
    job.ops = ops_of(overridden(request, flags.op), templates);
  }
  const Op& op = *job.ops.front();
  if (!file.contains("dtype") && !flags.dtype)
    blaming(path, [&] { job.dtypes = {op.usual_dtype()}; });

  for (const auto& entry : file) {
    if (!gives_shapes(entry.first.str())) continue;
    at(entry.first, [&](const std::string& key) {
      if (!job.shapes.empty()) throw bad_input("a job has sizes or shapes, not both");
      read_key(key, entry.second, job, request);
    });
  }

  // Which edits are right depends on the op. Each is checked while its line is known.
  const auto edit = [&](const toml::key& key, const toml::node& node, bool is_parameter) {
    at(key, [&](const std::string& name) {
      is_parameter ? read_parameter(name, node, job) : read_key(name, node, job, request);
      op.rules().identity(job.edits);
    });
  };
  for (const auto& [key, node] : file) {
    if (key == "constraints") edit(key, node, false);
    if (key != "space" || family != nullptr) continue;
    for (const auto& [name, values] : *node.as_table()) edit(name, values, true);
  }
}

}  // namespace vectune
