#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tuner/core/record.hpp"

namespace vectune {

/// The last line of a dump. Without it, a dump cut at the end of a line would look whole.
struct DumpEnd {
  std::size_t runs = 0;
  std::size_t races = 0;

  bool operator==(const DumpEnd&) const = default;
};

using DumpRecord = std::variant<Run, Race, DumpEnd>;

/// The lines of a dump, without their line ends.
std::string dump_header();
std::string to_json(const Run& run);
std::string to_json(const Race& race);
std::string to_json(const DumpEnd& end);

/// The columns that hold JSON.
std::string to_json(const std::vector<double>& samples);
std::string to_json(const std::vector<std::string>& warnings);

/// These throw bad input for JSON of the wrong shape. Values are left to `validate`.
void check_dump_header(std::string_view line);
DumpRecord parse_record(std::string_view line);
std::vector<double> parse_samples(std::string_view text);
std::vector<std::string> parse_warnings(std::string_view text);

/// The text with U+FFFD for bytes that are not UTF-8, which JSON cannot hold.
std::string to_valid_utf8(const std::string& text);

}  // namespace vectune
