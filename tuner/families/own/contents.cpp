#include "tuner/families/own/contents.hpp"

#include <fmt/format.h>

#include <cmath>

#include "tuner/op/pattern.hpp"
#include "tuner/source/shell_words.hpp"

namespace vectune {
namespace {

Contents::Bound read_bound(const toml::node& node, const OwnKernel& own) {
  if (const auto* whole = node.as_integer()) return whole->get();
  if (const auto* real = node.as_floating_point(); real != nullptr && std::isfinite(real->get()))
    return real->get();
  if (!node.is_string())
    throw bad_input("a range's ends are finite numbers, or quantities in quotes");
  const std::string quantity = text_of("range", node);
  own.quantities({}).require(quantity);
  return quantity;
}

void read_fill(const toml::node& node, const OwnKernel& own, Contents& contents) {
  if (node.is_string()) {
    const std::vector<std::string> names = {"zeros", "ones", "iota", "permutation"};
    contents.fill = parse_name<Contents::Fill>("fill", text_of("fill", node), names);
    return;
  }
  const toml::table* table = node.as_table();
  const toml::array* ends = table == nullptr ? nullptr : table->get_as<toml::array>("range");
  if (ends == nullptr || ends->size() != 2 || table->size() != 1) {
    throw bad_input(R"(fill is "zeros", "ones", "iota", "permutation" or { range = [low, high] })");
  }
  contents.fill = Contents::Fill::range;
  contents.low = read_bound((*ends)[0], own);
  contents.high = read_bound((*ends)[1], own);
}

DataFile file_at(const toml::table& table, std::string_view key, const OwnKernel& own) {
  const toml::node* node = table.get(key);
  if (node == nullptr) return {};
  const std::string name = node->value_or(std::string());
  if (name.empty()) throw bad_input(fmt::format("{} takes the name of a .npy file", key));
  return open_data(std::filesystem::path(own.job).parent_path() / name);
}

std::string bound_text(const Contents::Bound& bound) {
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, bound);
}

/// `item` is "name=file.npy".
void give_file(const std::string& item, bool is_input, OwnKernel& own) {
  const std::string flag = is_input ? "--input" : "--expect";
  const std::size_t sign = item.find('=');
  if (sign == std::string::npos)
    throw bad_input(fmt::format("{} takes an array and a file, such as x=x.npy", flag));
  const std::string name = item.substr(0, sign);
  if (!contains(own.arguments, name, &Operand::name))
    throw unknown_word("array", name, mapped(own.arguments, &Operand::name));
  Operand& array = own.arguments[index_in(own.arguments, name, &Operand::name)];
  if (is_null(array) || !(is_input ? array.is_read() : array.is_written())) {
    throw bad_input(fmt::format("{} is not an array that is {}, so it takes no {}", name,
                                is_input ? "read" : "written", flag));
  }
  const std::string start = fmt::format(" {} {}=", flag, name);
  if (own.data_flags.find(start) != std::string::npos)
    throw bad_input(fmt::format("{} names {} twice", flag, name));
  own.data_flags += start + shell_word(item.substr(sign + 1));
  Contents& contents = array.contents;
  if (is_input) contents = {.expected = contents.expected, .floor = contents.floor};
  (is_input ? contents.file : contents.expected) = open_data(item.substr(sign + 1));
}

}  // namespace

std::vector<std::string> contents_keys() { return {"fill", "file", "expect", "floor"}; }

void read_contents(const toml::table& table, const OwnKernel& own, Operand& array) {
  for (const char* key : {"fill", "file"}) {
    if (!table.contains(key) || array.is_read()) continue;
    throw bad_input(fmt::format(
        "{} is not read, so it takes no {}. An array that starts with data is in or inout",
        array.name, key));
  }
  for (const char* key : {"expect", "floor"}) {
    if (table.contains(key) && !array.is_written())
      throw bad_input(fmt::format("{} is not out or inout, so it takes no {}", array.name, key));
  }
  if (table.contains("fill") && table.contains("file"))
    throw bad_input(array.name + " takes a fill or a file, not both");
  Contents& contents = array.contents;
  if (const toml::node* node = table.get("fill")) read_fill(*node, own, contents);
  if (const toml::node* node = table.get("floor")) {
    contents.floor = node->value_or(0.0);
    if (!(contents.floor > 0 && std::isfinite(contents.floor)))
      throw bad_input("floor is a number above 0: the usual size of the array's results");
  }
  contents.file = file_at(table, "file", own);
  contents.expected = file_at(table, "expect", own);
}

void apply_data_flags(const DataFlags& flags, OwnKernel& own) {
  for (const std::string& item : flags.inputs) give_file(item, true, own);
  for (const std::string& item : flags.expected) give_file(item, false, own);
}

bool has_expected(const Operand& array) { return static_cast<bool>(array.contents.expected); }

std::string contents_fingerprint(const Operand& array) {
  const Contents& contents = array.contents;
  if (!contents.is_given() && !contents.expected && contents.floor == 0) return {};
  return fmt::format(";{};{};{};{};{};{}", static_cast<int>(contents.fill),
                     bound_text(contents.low), bound_text(contents.high), contents.file.fingerprint,
                     contents.expected.fingerprint, contents.floor);
}

std::vector<std::filesystem::path> contents_files(const Operand& array) {
  std::vector<std::filesystem::path> paths;
  for (const DataFile* file : {&array.contents.file, &array.contents.expected}) {
    if (*file) paths.emplace_back(file->path);
  }
  return paths;
}

void require_contents(const Op& op, const Array& array, const Problem& problem) {
  if (has_expected(array) && !op.formula.nodes.empty())
    throw bad_input(
        fmt::format("the check says what {} must hold, so it takes no expect", array.name));
  require_data(op, array, problem);
}

}  // namespace vectune
