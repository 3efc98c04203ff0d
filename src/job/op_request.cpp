#include "src/job/op_request.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

const std::vector<std::string>& row_keys() {
  static const std::vector<std::string> keys = {"producers", "layout", "accumulate", "pieces",
                                                "rows"};
  return keys;
}

bool is_among(const std::vector<std::string>& words, std::string_view word) {
  return std::count(words.begin(), words.end(), word) != 0;
}

std::string parse_op_name(std::string_view text) {
  std::string name = lowercase(trim(text));
  std::replace(name.begin(), name.end(), '-', '_');
  if (is_among(op_names(), name)) return name;
  if (name.find('=') != std::string::npos)
    throw bad_input(quote(text) + " is an expression: give it as expr, not as op");
  throw unknown_word("op", text, op_names());
}

/// "expr" for an expression.
std::string op_name(const OpRequest& request) {
  if (request.contains("op") && request.contains("expr"))
    throw bad_input("give op or expr, not both");
  if (request.contains("expr")) return "expr";
  return request.contains("op") ? parse_op_name(request.at("op")) : "add";
}

/// What an option is for, or nothing if the op takes it.
std::optional<std::string> misplaced(const std::string& key, const std::string& op) {
  if (is_among(row_keys(), key) && op != "sum_rows") return "--op sum_rows";
  if (key == "scalar" && op != "expr") return "--expr";
  if (key == "fast_math" && op.starts_with("sum")) return "expressions";
  return std::nullopt;
}

std::vector<Op> row_sums(const OpRequest& request) {
  std::vector<RowSum> ways(1);
  for (const std::string& key : row_keys()) {
    std::vector<std::string> values;
    if (request.contains(key)) values = split(request.at(key), ',');
    for (int k = 1; key == "rows" && !request.contains(key) && k <= RowSum::max_rows; ++k)
      values.push_back(std::to_string(k));
    if (values.empty()) continue;
    std::vector<RowSum> wider;
    for (RowSum way : ways) {
      for (const std::string& value : values) {
        set_option(way, key, value);
        if (std::ranges::count(wider, normalized(way)) == 0) wider.push_back(normalized(way));
      }
    }
    ways = wider;
  }
  if (request.contains("pieces") && !request.contains("producers"))
    throw bad_input("--pieces is for --producers");
  std::vector<Op> ops(ways.size());
  std::transform(ways.begin(), ways.end(), ops.begin(), sum_rows_op);
  return ops;
}

}  // namespace

const std::vector<std::string>& op_keys() {
  static const std::vector<std::string> keys = {
      "op", "expr", "scalar", "fast_math", "rows", "layout", "accumulate", "producers", "pieces"};
  return keys;
}

void check_op_key(std::string_view key, const std::string& text) {
  if (key == "op") parse_op_name(text);
  if (key == "fast_math" && text != "true" && text != "false")
    throw bad_input("fast_math is true or false");
  for (const std::string& item : split(text, ',')) {
    RowSum unused;
    set_option(unused, key, item);
    if (key == "scalar" && !is_identifier(item)) {
      throw bad_input(quote(item) +
                      " is not a scalar's name. Its value is an argument of the exported function");
    }
  }
}

OpRequest overridden(OpRequest file, const OpRequest& flags) {
  if (flags.contains("op") || flags.contains("expr")) {
    const std::string op = op_name(flags);
    std::erase_if(file, [&](const auto& entry) {
      return entry.first == "op" || entry.first == "expr" || misplaced(entry.first, op);
    });
  }
  for (const auto& [key, text] : flags) file[key] = text;
  return file;
}

std::vector<Op> ops_of(const OpRequest& request) {
  const std::string op = op_name(request);
  for (const auto& [key, text] : request) {
    check_op_key(key, text);
    if (const auto place = misplaced(key, op); place && text != "false") {
      throw bad_input(fmt::format("--{} is for {}, not for {}",
                                  key == "fast_math" ? "fast-math" : key, *place, op));
    }
  }
  const bool fast_math = request.contains("fast_math") && request.at("fast_math") == "true";
  if (op == "sum") return {sum_op()};
  if (op == "sum_rows") return row_sums(request);
  if (op != "expr") return {named_expression_op(op, fast_math)};
  const auto scalars =
      request.contains("scalar") ? split(request.at("scalar"), ',') : std::vector<std::string>();
  return {expression_op(request.at("expr"), scalars, fast_math)};
}

}  // namespace vectune
