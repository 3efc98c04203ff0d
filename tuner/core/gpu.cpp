#include "tuner/core/gpu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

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

double dram_peak_gbps(const Device& device) {
  return device.model.bus_bits / 8.0 * 2 * device.memory_clock_mhz / 1000;
}

std::string describe(const GpuModel& model) {
  return fmt::format("{} (sm_{}, {} SMs, {}-bit)", one_line(model.name), model.arch, model.sm_count,
                     model.bus_bits);
}

bool matches(const GpuModel& model, std::string_view pattern) {
  const std::set<std::string> have = words_of(describe(model));
  const std::set<std::string> wanted = words_of(pattern);
  return !wanted.empty() && std::includes(have.begin(), have.end(), wanted.begin(), wanted.end());
}

bool is_whole_name(const GpuModel& model, std::string_view pattern) {
  return matches(model, pattern) && std::ranges::includes(words_of(pattern), words_of(model.name));
}

}  // namespace vectune
