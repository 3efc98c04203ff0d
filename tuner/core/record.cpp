#include "tuner/core/record.hpp"

#include <fmt/chrono.h>

#include <chrono>
#include <random>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

/// In the order of the enum. These names are stored in databases and dumps.
const std::vector<std::string>& kind_names() {
  static const std::vector<std::string> names = {"search", "playoff", "verdict", "cross",
                                                 "restart"};
  return names;
}

}  // namespace

RaceKind parse_race_kind(std::string_view text) {
  return parse_name<RaceKind>("kind of race", text, kind_names());
}

std::string name_of(RaceKind kind) { return kind_names()[static_cast<int>(kind)]; }

std::string utc_now() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const std::int64_t ms = std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(std::time_t{ms / 1000}), ms % 1000);
}

std::string random_id() {
  std::random_device entropy;
  return fmt::format("{:08x}{:08x}", entropy(), entropy());
}

}  // namespace vectune
