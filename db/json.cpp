#include "db/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* dump_format = "vectune-dump";
constexpr int dump_version = 5;
constexpr std::size_t deepest_nesting = 8;
constexpr std::size_t most_keys = 64;
constexpr std::size_t most_objects = 64;
// A trial takes two and a standing three, and a race has some hundreds of those at most.
constexpr std::size_t most_lists = 30'000;

void require_at_most(std::size_t count, std::size_t limit, std::string_view what) {
  if (count > limit)
    throw bad_input(fmt::format("the JSON is over the limit of {} {}", limit, what));
}

std::string print(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json parse(std::string_view text) {
  // Depth costs memory, and an ordered object takes quadratic time in its keys. So does a list
  // in its objects, since the parser goes through the whole list after each.
  std::size_t keys = 0;
  std::size_t objects = 0;
  std::size_t lists = 0;
  const auto bounded = [&](int depth, Json::parse_event_t event, const Json&) {
    using Event = Json::parse_event_t;
    require_at_most(depth, deepest_nesting, "levels");
    if (event == Event::key) require_at_most(++keys, most_keys, "keys");
    if (event == Event::object_start) require_at_most(++objects, most_objects, "objects");
    if (event == Event::array_start) require_at_most(++lists, most_lists, "lists");
    return true;
  };
  Json json = Json::parse(text, bounded, false);
  if (json.is_discarded()) throw bad_input("this is not valid JSON; it may be cut short");
  return json;
}

/// A JSON value and what messages call it. Nothing is converted from one type to another.
struct Field {
  const Json& json;
  std::string_view name;

  void require(bool fits, std::string_view type) const {
    if (!fits) throw bad_input(fmt::format("'{}' must be {}", name, type));
  }

  Field operator[](const char* key) const {
    require(json.is_object(), "an object");
    if (!json.contains(key)) throw bad_input(fmt::format("'{}' is missing", key));
    return {json[key], key};
  }

  void require_array(std::size_t size, std::string_view shape) const {
    require(json.is_array() && json.size() == size, shape);
  }

  Field at(std::size_t index, std::string_view as) const { return {json[index], as}; }

  std::string text() const {
    require(json.is_string(), "a string");
    return json.get<std::string>();
  }

  double real() const {
    require(json.is_number(), "a number");
    return json.get<double>();
  }

  template <class Integer>
  Integer whole() const {
    require(json.is_number_unsigned(), "a whole number from 0");
    require(std::in_range<Integer>(json.get<std::uint64_t>()), "smaller");
    return json.get<Integer>();
  }

  template <class Read>
  auto list(Read read) const {
    require(json.is_array(), "an array");
    std::vector<std::invoke_result_t<Read, Field>> items;
    items.reserve(json.size());
    for (const Json& item : json) items.push_back(std::invoke(read, Field{item, name}));
    return items;
  }
};

Estimate read_estimate(const Field& field) {
  field.require_array(3, "[value, low, high]");
  const std::vector<double> numbers = field.list(&Field::real);
  return {numbers[0], numbers[1], numbers[2]};
}

Standing read_standing(const Field& field) {
  field.require_array(4, "a list of [config, time_us, ratio, blocks_per_sm]");
  return {parse_config(field.at(0, "config").text()), read_estimate(field.at(1, "time_us")),
          read_estimate(field.at(2, "ratio")), field.at(3, "blocks_per_sm").whole<int>()};
}

Trial read_trial(const Field& field) {
  field.require_array(4, "a list of [config, status, detail, samples_us]");
  return {parse_config(field.at(0, "config").text()),
          parse_trial_status(field.at(1, "status").text()), field.at(2, "detail").text(),
          field.at(3, "samples_us").list(&Field::real)};
}

std::optional<Accuracy> read_accuracy(const Field& line, const char* key) {
  if (!line.json.contains(key)) return std::nullopt;
  return Accuracy{line[key]["rms"].real(), line[key]["worst"].real()};
}

Run read_run(const Field& line) {
  Run run;
  run.id = line["id"].text();
  run.date = line["date"].text();
  run.device.model.name = line["gpu"].text();
  run.device.model.arch = line["arch"].whole<int>();
  run.device.model.sm_count = line["sm_count"].whole<int>();
  run.device.model.bus_bits = line["bus_bits"].whole<int>();
  run.device.memory_bytes = line["memory_bytes"].whole<std::uint64_t>();
  run.device.l2_bytes = line["l2_bytes"].whole<std::uint64_t>();
  run.device.sm_clock_mhz = line["sm_clock_mhz"].whole<int>();
  run.device.memory_clock_mhz = line["memory_clock_mhz"].whole<int>();
  run.device.driver = line["driver"].text();
  run.compiler = line["compiler"].text();
  run.method = line["method"].text();
  run.version = line["version"].text();
  if (line.json.contains("spelling")) run.spelling = line["spelling"].text();
  return run;
}

Race read_race(const Field& line) {
  Race race;
  race.run_id = line["run"].text();
  race.sequence = line["sequence"].whole<std::int64_t>();
  race.date = line["date"].text();
  race.problem.workload.op = line["op"].text();
  race.problem.workload.dtype = parse_dtype(line["dtype"].text());
  race.problem.workload.cache = parse_cache(line["cache"].text());
  race.problem.n = line["n"].whole<std::uint64_t>();
  if (line.json.contains("shape"))
    race.problem.shape = line["shape"].list(&Field::whole<std::uint64_t>);
  race.kind = parse_race_kind(line["kind"].text());
  race.source = line["source"].text();
  race.scope = line["scope"].text();
  race.warnings = line["warnings"].list(&Field::text);
  race.accuracy = read_accuracy(line, "accuracy");
  race.precise_accuracy = read_accuracy(line, "precise_accuracy");
  race.standings = line["standings"].list(read_standing);
  race.trials = line["trials"].list(read_trial);
  return race;
}

Json as_array(const Estimate& estimate) { return {estimate.value, estimate.low, estimate.high}; }

// Adding zero turns -0 into 0, as SQLite does. Else a race could differ from its stored self.
Json as_object(const Accuracy& accuracy) {
  return {{"rms", accuracy.rms + 0.0}, {"worst", accuracy.worst + 0.0}};
}

}  // namespace

std::string dump_header() { return print({{"format", dump_format}, {"version", dump_version}}); }

std::string to_json(const Run& run) {
  const Device& device = run.device;
  Json line = {{"type", "run"},
               {"id", run.id},
               {"date", run.date},
               {"gpu", device.model.name},
               {"arch", device.model.arch},
               {"sm_count", device.model.sm_count},
               {"bus_bits", device.model.bus_bits},
               {"memory_bytes", device.memory_bytes},
               {"l2_bytes", device.l2_bytes},
               {"sm_clock_mhz", device.sm_clock_mhz},
               {"memory_clock_mhz", device.memory_clock_mhz},
               {"driver", device.driver},
               {"compiler", run.compiler},
               {"method", run.method},
               {"version", run.version}};
  if (!run.spelling.empty()) line["spelling"] = run.spelling;
  return print(line);
}

std::string to_json(const Race& race) {
  Json standings = Json::array();
  for (const Standing& standing : race.standings) {
    standings.push_back(Json::array({to_string(standing.config), as_array(standing.time_us),
                                     as_array(standing.ratio), standing.blocks_per_sm}));
  }
  Json trials = Json::array();
  for (const Trial& trial : race.trials) {
    trials.push_back(Json::array(
        {to_string(trial.config), name_of(trial.status), trial.detail, trial.samples_us}));
  }
  const Workload& workload = race.problem.workload;
  Json line({{"type", "race"},
             {"run", race.run_id},
             {"sequence", race.sequence},
             {"date", race.date},
             {"op", workload.op},
             {"dtype", name_of(workload.dtype)},
             {"cache", name_of(workload.cache)},
             {"n", race.problem.n},
             {"kind", name_of(race.kind)},
             {"source", race.source},
             {"scope", race.scope},
             {"warnings", race.warnings},
             {"standings", std::move(standings)},
             {"trials", std::move(trials)}});
  if (!race.problem.shape.empty()) line["shape"] = race.problem.shape;
  if (race.accuracy) line["accuracy"] = as_object(*race.accuracy);
  if (race.precise_accuracy) line["precise_accuracy"] = as_object(*race.precise_accuracy);
  return print(line);
}

std::string to_json(const DumpEnd& end) {
  return print({{"type", "end"}, {"runs", end.runs}, {"races", end.races}});
}

std::string to_json(const std::vector<double>& samples) { return print(Json(samples)); }

std::string to_json(const std::vector<std::string>& warnings) { return print(Json(warnings)); }

void check_dump_header(std::string_view line) {
  const Json json = line.find(dump_format) == std::string_view::npos ? Json() : parse(line);
  if (!json.contains("format") || json["format"] != dump_format) {
    throw bad_input("this is not a vectune dump: write one with 'vectune db dump'");
  }
  const Field version = Field{json, "the header"}["version"];
  version.require(version.whole<int>() > 0, "1 or more");
  if (version.whole<int>() > dump_version) {
    throw bad_input(fmt::format(
        "this dump is from a newer vectune (version {}; this one reads up to {}): upgrade vectune",
        version.whole<int>(), dump_version));
  }
}

DumpRecord parse_record(std::string_view line) {
  const Json json = parse(line);
  const Field record{json, "the line"};
  const std::string type = record["type"].text();
  if (type == "run") return read_run(record);
  if (type == "race") return read_race(record);
  if (type != "end") throw unknown_word("type of line", type, {"run", "race", "end"});
  return DumpEnd{record["runs"].whole<std::size_t>(), record["races"].whole<std::size_t>()};
}

std::vector<double> parse_samples(std::string_view text) {
  return Field{parse(text), "samples_us"}.list(&Field::real);
}

std::vector<std::string> parse_warnings(std::string_view text) {
  return Field{parse(text), "warnings"}.list(&Field::text);
}

std::string to_valid_utf8(const std::string& text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 128; })) return text;
  return parse(print(Json(text))).get<std::string>();
}

}  // namespace vectune
