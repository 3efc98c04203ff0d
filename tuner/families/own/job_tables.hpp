#pragma once

// What the readers of a job's tables share.

#include <fmt/format.h>

#include <functional>

#include "tuner/families/own/kernel.hpp"
#include "tuner/lang/toml_values.hpp"

namespace vectune {

inline void require_keys(const toml::table& table, const std::vector<std::string>& known) {
  for (const auto& [key, node] : table) {
    if (!contains(known, key.str())) throw unknown_word("key", key.str(), known);
  }
}

inline const toml::node& required(const toml::table& table, std::string_view key,
                                  std::string_view hint) {
  if (const toml::node* node = table.get(key)) return *node;
  throw bad_input(fmt::format("{} is missing, such as {} = {}", key, key, hint));
}

/// Puts the node's line before the message of any error.
inline void at_line(const OwnKernel& own, const toml::node& node,
                    const std::function<void()>& action) {
  blaming(line_in(own.job, node.source()), action);
}

/// The same for a key's value, if the table has the key.
inline void if_given(const OwnKernel& own, const toml::table& table, std::string_view key,
                     const std::function<void(const toml::node&)>& read) {
  if (const toml::node* node = table.get(key)) at_line(own, *node, [&] { read(*node); });
}

/// Whether it is a key of the job's top level.
bool is_job_key(std::string_view key);

/// Reads `arguments` and `constants`. After the axes.
void read_arguments(const toml::table& file, OwnKernel& own);

/// Reads the launches, and then the reference. `kernel` overrides the job's.
void read_calls(const toml::table& file, const std::optional<std::string>& kernel, OwnKernel& own);

}  // namespace vectune
