#include "tuner/core/record.hpp"

#include <fmt/chrono.h>

#include <chrono>
#include <cmath>
#include <random>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

/// In the order of the enum. These names are stored in databases and dumps.
const std::vector<std::string>& kind_names() {
  static const std::vector<std::string> names = {"search", "playoff", "verdict",
                                                 "cross",  "restart", "all_round"};
  return names;
}

}  // namespace

RaceKind parse_race_kind(std::string_view text) {
  return parse_name<RaceKind>("kind of race", text, kind_names());
}

std::string name_of(RaceKind kind) { return kind_names()[static_cast<int>(kind)]; }

std::vector<Standing> mean_standings(const std::vector<std::vector<Standing>>& heats) {
  if (heats.size() == 1) return heats.front();
  const auto count = static_cast<double>(heats.size());
  std::vector<Standing> means;
  for (Standing standing : heats.front()) {
    double centre = 0;
    double error = 0;  // The heats' errors are independent.
    std::size_t stands = 0;
    for (const std::vector<Standing>& heat : heats) {
      const auto found = std::ranges::find(heat, standing.config, &Standing::config);
      if (found == heat.end()) break;
      centre += std::log(found->ratio.value) / count;
      error = std::hypot(error, std::log(found->ratio.high / found->ratio.low) / 2 / count);
      ++stands;
    }
    standing.ratio = {std::exp(centre), std::exp(centre - error), std::exp(centre + error)};
    if (stands == heats.size()) means.push_back(standing);
  }
  if (means.empty() || means.front().config != heats.front().front().config) return {};
  std::stable_sort(means.begin() + 1, means.end(),
                   [](const auto& a, const auto& b) { return a.ratio.value < b.ratio.value; });
  return means;
}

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
