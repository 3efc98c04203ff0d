#include "tuner/core/gpu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>
#include <tuple>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

/// Jetsons and their kin. Their drivers give a memory clock that is not the DRAM's.
constexpr std::array integrated_archs = {53, 62, 72, 87, 101, 110, 121};

/// Runs of letters and digits. A unit stays with its number, so "80 GB" is the word "80gb".
std::set<std::string> words_of(std::string_view text) {
  std::string spaced = lowercase(text);
  std::replace_if(
      spaced.begin(), spaced.end(), [](unsigned char c) { return c < 128 && std::isalnum(c) == 0; },
      ' ');
  std::vector<std::string> words;
  for (const std::string& word : split(spaced, ' ')) {
    if (word == "gb" && !words.empty() && parse_integer(words.back())) {
      words.back() += word;
    } else if (!word.empty()) {
      words.push_back(word);
    }
  }
  return {words.begin(), words.end()};
}

}  // namespace

int nominal_bus_bits(const GpuModel& model) {
  constexpr int stack_bits = 1024;
  const int bits = model.bus_bits;
  const bool is_hbm = bits > stack_bits && bits <= 64 * stack_bits;
  return is_hbm ? (bits + stack_bits - 1) / stack_bits * stack_bits : bits;
}

std::weak_ordering GpuModel::operator<=>(const GpuModel& other) const {
  const auto key = [](const GpuModel& model) {
    return std::tuple(std::string_view(model.name), model.arch, model.sm_count,
                      nominal_bus_bits(model));
  };
  return key(*this) <=> key(other);
}

double dram_peak_gbps(const Device& device) {
  if (contains(integrated_archs, device.model.arch)) return 0;
  return device.model.bus_bits / 8.0 * 2 * device.memory_clock_mhz / 1000;
}

std::string describe(const GpuModel& model) {
  return fmt::format("{} (sm_{}, {} SMs, {}-bit)", one_line(model.name), model.arch, model.sm_count,
                     model.bus_bits);
}

bool matches(const GpuModel& model, std::string_view pattern) {
  std::set<std::string> have = words_of(describe(model));
  have.insert(std::to_string(nominal_bus_bits(model)));
  const std::set<std::string> wanted = words_of(pattern);
  return !wanted.empty() && std::includes(have.begin(), have.end(), wanted.begin(), wanted.end());
}

bool is_whole_name(const GpuModel& model, std::string_view pattern) {
  return matches(model, pattern) && std::ranges::includes(words_of(pattern), words_of(model.name));
}

}  // namespace vectune
