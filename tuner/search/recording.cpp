#include "tuner/search/recording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <set>
#include <span>

#include "tuner/core/text.hpp"
#include "tuner/search/csv.hpp"

namespace vectune {
namespace {

constexpr std::string_view samples_name = "samples_us";
constexpr std::size_t max_values = std::numeric_limits<Point::value_type>::max();

Error bad_row(const CsvRow& row, const std::string& cause) {
  return bad_input(fmt::format("line {}: {}", row.line, cause));
}

/// Checks the header, and finds the samples in it.
std::size_t samples_column(const CsvRow& header) {
  const auto found = std::ranges::find(header.fields, samples_name);
  if (found == header.fields.end()) {
    throw bad_row(header,
                  "no samples_us column: the header names each parameter, then "
                  "samples_us, separated by commas");
  }
  if (header.fields.size() == 1) throw bad_row(header, "no parameter column beside samples_us");
  std::set<std::string_view> names;
  for (const std::string& name : header.fields) {
    if (name.empty()) throw bad_row(header, fmt::format("column {} has no name", names.size() + 1));
    if (!names.insert(name).second) throw bad_row(header, "two columns are named " + quote(name));
  }
  return found - header.fields.begin();
}

/// Adds the column's parameter to the recording, and its index to each row's point.
void add_parameter(const std::string& name, std::span<const CsvRow> rows, std::size_t column,
                   Recording& recording, std::vector<Point>& points) {
  const bool ordered = std::ranges::all_of(
      rows, [&](const CsvRow& row) { return parse_integer(row.fields[column]).has_value(); });
  const auto value_in = [&](const CsvRow& row) {
    return ordered ? parse_value(row.fields[column]) : Value(row.fields[column]);
  };
  std::set<Value> distinct;
  for (const CsvRow& row : rows) {
    if (row.fields[column].empty()) throw bad_row(row, quote(name) + " has no value");
    distinct.insert(value_in(row));
    if (distinct.size() > max_values) {
      throw bad_row(row, fmt::format("{} has more than {} values", quote(name), max_values));
    }
  }
  std::vector<Value> values(distinct.begin(), distinct.end());
  for (std::size_t r = 0; r < rows.size(); ++r) {
    const auto found = std::lower_bound(values.begin(), values.end(), value_in(rows[r]));
    points[r].push_back(static_cast<Point::value_type>(found - values.begin()));
  }
  recording.parameters.push_back({name, std::move(values)});
}

std::vector<double> parse_samples(const CsvRow& row, std::size_t column) {
  std::vector<double> samples;
  for (const std::string& word : split(one_line(row.fields[column]), ' ')) {
    if (word.empty()) continue;
    double sample = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), sample);
    if (error != std::errc() || end != word.data() + word.size() || !std::isfinite(sample) ||
        sample <= 0) {
      throw bad_row(row, "the sample " + quote(word) +
                             " is not a positive time: leave samples_us empty if a config failed");
    }
    samples.push_back(sample);
  }
  return samples;
}

}  // namespace

Recording parse_recording(std::string_view csv) {
  const std::vector<CsvRow> table = parse_csv(csv);
  if (table.empty()) throw bad_input("the file is empty: it needs a header and a row per config");
  const CsvRow& header = table.front();
  const std::size_t samples = samples_column(header);
  const std::span<const CsvRow> rows = std::span(table).subspan(1);
  if (rows.empty()) throw bad_row(header, "no rows follow the header");
  for (const CsvRow& row : rows) {
    if (row.fields.size() != header.fields.size()) {
      throw bad_row(row, fmt::format("the header has {} fields, but this row has {}",
                                     header.fields.size(), row.fields.size()));
    }
  }

  Recording recording;
  std::vector<Point> points(rows.size());
  for (std::size_t column = 0; column < header.fields.size(); ++column) {
    if (column != samples) add_parameter(header.fields[column], rows, column, recording, points);
  }
  for (std::size_t r = 0; r < rows.size(); ++r) {
    if (!recording.samples_us.emplace(points[r], parse_samples(rows[r], samples)).second) {
      const CsvRow& first = rows[std::ranges::find(points, points[r]) - points.begin()];
      throw bad_row(rows[r], fmt::format("a duplicate of the config on line {}", first.line));
    }
  }
  return recording;
}

}  // namespace vectune
