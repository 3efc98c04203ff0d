#include "tuner/steps/config_table.hpp"

#include <fmt/format.h>

#include "tuner/steps/signature.hpp"

namespace vectune {
namespace {

std::string value_in(const std::vector<Constant>& constants, const std::string& name) {
  return std::ranges::find(constants, name, &Constant::first)->second;
}

/// Its constants, with words in place of flags.
std::vector<Constant> settings_of(const Step& step) {
  std::vector<Constant> settings = {{"kernel", capitalized(step.function)}};
  for (auto [name, value] : constants_of(step)) {
    if (name == "store" && step.store == "bulk") value = "Tma";
    if (name == "dependent") value = capitalized(step.dependent);
    if (name == "backward") {
      settings.emplace_back("order", step.backward ? "Down" : "Up");
    } else if (!is_among(name, "bulk_store releases")) {
      settings.emplace_back(name, value);
    }
  }
  return settings;
}

/// A constant of the templates, from the parameters of `Row`.
std::string from_columns(const std::string& name, bool has_bulk_store) {
  if (name == "backward") return "Order == Down";
  if (name == "dependent") return "Dependent != Off";
  if (name == "releases") return "Dependent == Early";
  if (name == "bulk_store") return "Store == Tma";
  if (name == "store" && has_bulk_store) return "Store == Tma ? normal : Store";
  return capitalized(name);
}

}  // namespace

std::vector<std::string> column_names(const std::vector<Step>& steps) {
  const auto all = mapped(steps, settings_of);
  const auto are_equal = [&](const std::string& name, const std::string& other) {
    return std::ranges::all_of(
        all, [&](const auto& each) { return value_in(each, name) == value_in(each, other); });
  };
  std::vector<std::string> names;
  std::string previous;
  for (const Constant& setting : all.front()) {
    const std::string& name = setting.first;
    const bool varies =
        !std::ranges::all_of(all, [&](const auto& each) { return contains(each, setting); });
    // An input that the op lacks has the hint of the one before it.
    const bool repeats =
        name.starts_with("load") && previous.starts_with("load") && are_equal(name, previous);
    if (name == "kernel" || (varies && !repeats)) names.push_back(name);
    previous = name;
  }
  return names;
}

std::vector<std::string> cells_of(const Step& step, const std::vector<Step>& steps) {
  return mapped(column_names(steps),
                [&](const std::string& name) { return value_in(settings_of(step), name); });
}

std::string row_template(const std::vector<Step>& steps, const std::vector<std::string>& used) {
  const std::vector<std::string> columns = column_names(steps);
  const bool has_bulk_store = contains(mapped(steps, &Step::store), "bulk");
  std::vector<Constant> constants = {{"kind", "Kernel"}};
  std::string last_load;
  for (const Constant& first : constants_of(steps.front())) {
    const std::string& name = first.first;
    std::string value = first.second;
    const bool varies = std::ranges::any_of(
        steps, [&](const Step& step) { return value_in(constants_of(step), name) != value; });
    if (name.starts_with("load") && contains(columns, name)) last_load = name;
    if (varies) value = from_columns(name.starts_with("load") ? last_load : name, has_bulk_store);
    if (contains(used, name)) constants.emplace_back(name, value);
  }

  std::vector<std::string> functions;
  for (const Step& step : steps) add_once(functions, step.function);
  std::string calls;
  for (const std::string& function : functions) {
    calls += fmt::format("    if constexpr (kind == {}) {}<Op, Row>(v);\n", capitalized(function),
                         function);
  }
  std::string words = fmt::format("enum {{ {} }};\n", join(mapped(functions, capitalized), ", "));
  if (contains(columns, "order"))
    words += "enum { Up, Down };  // The order of the tiles: forward, or backward.\n";
  if (contains(columns, "dependent"))
    words +=
        "enum { Off, Wait, Early };  // A dependent launch waits. Early also frees the next.\n";
  if (has_bulk_store) words += "constexpr int Tma = -1;  // The copy engine stores the tile.\n";

  std::vector<std::string> parameters = {"size_t LastN"};
  for (const std::string& column : columns) parameters.push_back("int " + capitalized(column));
  return fmt::format(R"({}
// A config, and the largest n that it serves.
{}
struct Row {{
  static constexpr size_t last_n = LastN;
{}  static constexpr unsigned tile = block * unroll;  // A block's vectors of each array at a time.

  template <class Op>
  static __device__ __forceinline__ void run(const Arrays<Op>& v) {{
{}  }}
}};

)",
                     words, join(wrapped("template <", parameters, ">"), "\n"),
                     declarations(constants), calls);
}

}  // namespace vectune
