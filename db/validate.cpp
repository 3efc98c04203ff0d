#include "db/validate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>

#include "db/json.hpp"
#include "tuner/core/text.hpp"
#include "tuner/lang/shape.hpp"

namespace vectune {
namespace {

constexpr std::uint64_t largest_integer = std::numeric_limits<std::int64_t>::max();

void check_text(std::string_view field, const std::string& text) {
  if (to_valid_utf8(text) != text) throw bad_input(fmt::format("'{}' is not UTF-8", field));
}

void check_name(std::string_view field, const std::string& text) {
  if (text.empty()) throw bad_input(fmt::format("'{}' is empty", field));
  check_text(field, text);
}

template <class Number>
void check_range(std::string_view field, Number value, std::type_identity_t<Number> least,
                 std::type_identity_t<Number> most = std::numeric_limits<Number>::max()) {
  if (value < least || value > most) {
    throw bad_input(fmt::format("'{}' is {}, not from {} to {}", field, value, least, most));
  }
}

/// Dates are compared as text, so only one spelling will do.
bool is_date(std::string_view text) {
  const auto fits = [](char c, char shape) {
    return shape == '0' ? c >= '0' && c <= '9' : c == shape;
  };
  if (!std::ranges::equal(text, std::string_view("0000-00-00T00:00:00.000Z"), fits)) return false;
  const auto number = [&](std::size_t at, std::size_t digits) {
    return static_cast<int>(parse_integer(text.substr(at, digits)).value_or(0));
  };
  const auto day = std::chrono::year(number(0, 4)) / number(5, 2) / number(8, 2);
  return day.ok() && number(11, 2) < 24 && number(14, 2) < 60 && number(17, 2) <= 60;
}

void check_date(const std::string& date) {
  if (!is_date(date)) throw bad_input(quote(date) + " is not a date like 2026-01-31T12:00:00.000Z");
}

void check_positive(std::string_view field, double value) {
  if (!std::isfinite(value) || value <= 0) {
    throw bad_input(fmt::format("'{}' holds {}, which is not positive and finite", field, value));
  }
}

void check_estimate(std::string_view field, const Estimate& estimate) {
  for (const double x : {estimate.value, estimate.low, estimate.high}) check_positive(field, x);
  if (!estimate.covers(estimate.value)) {
    throw bad_input(fmt::format("'{}' is {}, outside its interval from {} to {}", field,
                                estimate.value, estimate.low, estimate.high));
  }
}

void check_accuracy(std::string_view field, const std::optional<Accuracy>& accuracy) {
  if (!accuracy) return;
  for (const double x : {accuracy->rms, accuracy->worst}) {
    if (!std::isfinite(x) || x < 0) {
      throw bad_input(fmt::format("'{}' holds {}, which is negative or not finite", field, x));
    }
  }
}

void check_shape(const Problem& problem) {
  const Extents& shape = problem.shape;
  if (shape.empty() || (is_within_limit(shape) && problem_at(problem.workload, shape) == problem))
    return;
  throw bad_input(fmt::format("'shape' is {}, not two or more extents whose product is {}",
                              quote(format_shape(shape)), problem.n));
}

/// Asks what `parse_config` asks, so that the config's text can be read back.
void check_config(const Config& config) {
  const auto is_sound = [&](const Setting& setting) {
    const auto* word = std::get_if<std::string>(&setting.value);
    return is_identifier(setting.name) && (word == nullptr || is_identifier(*word)) &&
           config.find(setting.name) == &setting.value;
  };
  if (config.settings.empty() || !std::ranges::all_of(config.settings, is_sound)) {
    throw bad_input(quote(to_string(config)) + " is not a config");
  }
}

}  // namespace

void validate(const Run& run) {
  const Device& device = run.device;
  check_name("id", run.id);
  check_date(run.date);
  check_name("gpu", device.model.name);
  check_range("arch", device.model.arch, 1);
  check_range("sm_count", device.model.sm_count, 1);
  check_range("bus_bits", device.model.bus_bits, 0);
  check_range("memory_bytes", device.memory_bytes, 0, largest_integer);
  check_range("l2_bytes", device.l2_bytes, 0, largest_integer);
  check_range("sm_clock_mhz", device.sm_clock_mhz, 0);
  check_range("memory_clock_mhz", device.memory_clock_mhz, 0);
  check_text("driver", device.driver);
  check_text("compiler", run.compiler);
  check_text("method", run.method);
  check_text("version", run.version);
  check_text("spelling", run.spelling);
}

void validate(const Race& race) {
  check_name("run", race.run_id);
  check_range("sequence", race.sequence, 0);
  check_date(race.date);
  check_name("op", race.problem.workload.op);
  check_range("n", race.problem.n, 1, race.problem.shape.empty() ? max_size : max_product);
  check_shape(race.problem);
  check_text("source", race.source);
  check_text("scope", race.scope);
  check_accuracy("accuracy", race.accuracy);
  check_accuracy("precise_accuracy", race.precise_accuracy);
  for (const Trial& trial : race.trials) {
    check_config(trial.config);
    for (const double sample : trial.samples_us) check_positive("samples_us", sample);
  }
  for (const Standing& standing : race.standings) {
    check_config(standing.config);
    check_estimate("time_us", standing.time_us);
    check_estimate("ratio", standing.ratio);
    check_range("blocks_per_sm", standing.blocks_per_sm, 0);
  }
  const std::array with_standings = {RaceKind::verdict, RaceKind::cross, RaceKind::all_round};
  if (contains(with_standings, race.kind) && race.standings.empty()) {
    throw bad_input("a " + name_of(race.kind) + " race needs at least one standing");
  }
}

}  // namespace vectune
