#include <cmath>

#include "tuner/families/own/assembly.hpp"
#include "tuner/families/own/contents.hpp"
#include "tuner/families/own/job_tables.hpp"

namespace vectune {
namespace {

using Role = Operand::Role;

constexpr std::string_view argument_example = R"({ name = "a", in = "n" })";
constexpr std::string_view constant_example = R"({ name = "weights", file = "weights.npy" })";

/// Reads the name and the type.
Operand named_operand(const toml::table& table, Role role, std::vector<std::string> more_keys) {
  append(more_keys, {"name", "type"});
  require_keys(table, more_keys);
  Operand operand{text_of("name", required(table, "name", "\"a\"")), role};
  if (const toml::node* type = table.get("type"))
    operand.type = name_of(require_own_dtype(parse_dtype(text_of("type", *type))));
  return operand;
}

std::string amount_in(const toml::table& table, std::string_view key) {
  std::string amount = text_of(key, *table.get(key));
  if (trim(amount).empty()) throw bad_input(fmt::format("{} is empty: give a quantity", key));
  return amount;
}

Operand read_value(const toml::table& table, const OwnKernel& own) {
  Operand scalar = named_operand(table, Role::scalar, {"value"});
  const toml::node& value = *table.get("value");
  if (value.is_string()) {
    const std::string text = amount_in(table, "value");
    const bool is_pointer = is_among(text, "null nullptr NULL") && !contains(own.axes, text) &&
                            !contains(own.space.parameters, text, &Parameter::name);
    scalar.role = is_pointer ? Role::in : Role::scalar;
    scalar.amount = is_pointer ? "" : text;
  } else if (value.is_boolean()) {
    scalar.timed_value = value.value_or(false) ? 1 : 0;
  } else if (value.is_number() && std::abs(value.value_or(0x1p53)) < 0x1p53) {
    scalar.timed_value = value.value_or(0.0);
  } else {
    throw bad_input("value is a number below 2^53, or a quantity in quotes");
  }
  return scalar;
}

Operand read_scratch(const toml::table& table, OwnKernel& own) {
  Operand scratch = named_operand(table, Role::scratch, {"scratch", "fill"});
  scratch.amount = amount_in(table, "scratch");
  if (table.contains("fill")) {
    if (table["fill"] != "zeros")
      throw bad_input(R"(scratch takes only fill = "zeros". Other data makes an array inout)");
    own.zeroed.insert(scratch.name);
  }
  return scratch;
}

Operand read_argument(const toml::table& table, OwnKernel& own) {
  const std::vector<std::string> roles = {"in", "out", "inout", "value", "scratch"};
  std::vector<std::string> keys = {"name", "type"};
  append(keys, roles);
  append(keys, contents_keys());
  require_keys(table, keys);
  const auto given = filtered(roles, [&](const std::string& key) { return table.contains(key); });
  if (given.size() != 1) {
    throw bad_input(quote(text_of("name", required(table, "name", "\"a\""))) +
                    " takes one of in, out, inout, scratch and value");
  }
  const std::string& key = given.front();
  if (key == "value") return read_value(table, own);
  if (key == "scratch") return read_scratch(table, own);
  Operand array = named_operand(table,
                                key == "in"    ? Role::in
                                : key == "out" ? Role::out
                                               : Role::inout,
                                keys);
  array.amount = amount_in(table, key);
  read_contents(table, own, array);
  return array;
}

Operand read_constant(const toml::table& table, OwnKernel& own) {
  Operand constant = named_operand(table, Role::in, contents_keys());
  constant.is_symbol = true;
  read_contents(table, own, constant);
  return constant;
}

void read_list(const toml::node& list, std::string_view key, std::string_view example,
               Operand (*read)(const toml::table&, OwnKernel&), OwnKernel& own) {
  const std::string expected = fmt::format("{} is a list of tables, such as [{}]", key, example);
  at_line(own, list, [&] {
    if (!list.is_array()) throw bad_input(expected);
  });
  for (const toml::node& node : *list.as_array()) {
    at_line(own, node, [&] {
      if (!node.is_table()) throw bad_input(expected);
      add_argument(own, read(*node.as_table(), own));
    });
  }
}

}  // namespace

void read_arguments(const toml::table& file, OwnKernel& own) {
  blaming(own.job, [&] {
    required(file, "arguments", R"([{ name = "a", in = "n" }, { name = "b", out = "n" }])");
  });
  read_list(*file.get("arguments"), "arguments", argument_example, read_argument, own);
  if (const toml::node* list = file.get("constants"))
    read_list(*list, "constants", constant_example, read_constant, own);
}

}  // namespace vectune
