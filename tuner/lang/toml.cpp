#include "tuner/lang/toml.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

namespace vectune {
namespace {

// Each dot of a key nests a table. toml++ recurses through them, and limits only brackets. A run
// of dots, as in a range or a comment's rule, counts as one.
constexpr std::size_t most_dots = 4096;

struct TomlAssertion : std::logic_error {
  using std::logic_error::logic_error;
};

toml::parse_error fault_after(std::string_view start, const std::string& what) {
  const auto line = static_cast<toml::source_index>(std::ranges::count(start, '\n') + 1);
  return {what.c_str(), toml::source_position{line, 1}};
}

bool trips(std::string_view text) {
  try {
    static_cast<void>(toml::parse(text));
  } catch (const TomlAssertion&) {
    return true;
  } catch (const toml::parse_error&) {
    return false;
  }
  return false;
}

/// An assertion does not say where the parser was, so this finds the fewest lines that trip it.
std::string_view lines_that_trip(std::string_view text) {
  std::vector<std::string_view> starts;
  for (std::size_t end = 0; end < text.size(); ++end) {
    if (text[end] == '\n') starts.push_back(text.substr(0, end));
  }
  const auto first = std::partition_point(starts.begin(), starts.end(), [&](auto start) {
    return !trips(text.substr(0, start.size() + 1));
  });
  return first == starts.end() ? text : *first;
}

}  // namespace

void fail_toml_assertion() { throw TomlAssertion("a key or a value is missing or malformed"); }

toml::table parse_toml(std::string_view text) {
  for (std::size_t at = 0, dots = 0; at < text.size(); ++at) {
    if (text[at] == '.' && !text.substr(at).starts_with("..") && ++dots > most_dots) {
      throw fault_after(text.substr(0, at),
                        fmt::format("the file is over the limit of {} dots", most_dots));
    }
  }
  try {
    return toml::parse(text);
  } catch (const TomlAssertion& assertion) {
    throw fault_after(lines_that_trip(text), assertion.what());
  }
}

}  // namespace vectune
