#include "tuner/codegen/dispatch.hpp"

#include <fmt/format.h>

#include <cctype>

namespace vectune {
namespace {

std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain = std::isalnum(byte) != 0 || c == ' ' || c == '-';
    literal += is_plain ? std::string(1, c) : fmt::format("\\{:03o}", byte);
  }
  return literal + '"';
}

}  // namespace

bool Dispatch::Range::covers(const Extents& shape) const {
  if (is_exact) return shape == tuned;
  if (is_one_width && shape.back() != last.back()) return false;
  return last.empty() || std::ranges::equal(shape, last, std::less_equal());
}

std::vector<std::string> Function::provenance() const {
  if (!op().variant) return dispatches.front().provenance;
  const std::string label = op().variant->parameter + " = ";
  std::vector<std::string> lines;
  std::vector<std::string> untuned;
  const auto begin = dispatches.begin();
  for (auto first = begin, next = first; first != dispatches.end(); first = next) {
    next = std::find_if(first, dispatches.end(),
                        [&](const Dispatch& each) { return each.provenance != first->provenance; });
    const std::string values = next - first == 1
                                   ? std::to_string(next - begin)
                                   : fmt::format("{} to {}", first - begin + 1, next - begin);
    if (first->provenance.empty()) {
      untuned.push_back(values);
      continue;
    }
    if (!lines.empty()) lines.emplace_back();
    lines.push_back(label + values + ". " + first->provenance.front());
    lines.insert(lines.end(), first->provenance.begin() + 1, first->provenance.end());
  }
  if (!untuned.empty())
    append(lines, {"", label + join(untuned, ", ") + ": untuned, with the default config."});
  return lines;
}

void merge_compilers(Compilers& all, const Compilers& more) {
  for (const auto& [arch, name] : more) {
    std::string& known = all[arch];
    if (!name.empty() && (known.empty() || name < known)) known = name;  // "NVRTC" sorts first.
  }
}

std::string op_struct_name(const Dispatch& dispatch) {
  const Op& op = *dispatch.op;
  const std::string name = capitalized(op.function_name(dispatch.workload.dtype));
  return op.variant ? fmt::format("{}x{}", name, op.variant->value) : name;
}

std::string model_lookup(const Dispatch& dispatch) {
  if (dispatch.models.empty()) return {};
  std::string rows;
  for (const auto& [name, arch, sm_count, bus_bits] : dispatch.models)
    rows += fmt::format("      {{{}, {}, {}, {}}},\n", c_string(name), arch, sm_count, bus_bits);
  return fmt::format(R"(  static constexpr Model models[] = {{
{}  }};
  static KnownModels known;
  int model = 0;
  if (const cudaError_t error = find_model(models, known, model)) return error;
)",
                     rows);
}

std::vector<std::string> conditions_of(const Dispatch::Range& range,
                                       const std::vector<std::string>& axes) {
  std::vector<std::string> conditions;
  if (range.model != 0) conditions.push_back(fmt::format("model == {}", range.model));
  const Extents& bounds = range.is_exact ? range.tuned : range.last;
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    if (bounds[i] == Dispatch::Range::unbounded) continue;
    const bool is_equal = range.is_exact || (range.is_one_width && i + 1 == bounds.size());
    conditions.push_back(fmt::format("{} {} {}", axes.at(i), is_equal ? "==" : "<=", bounds[i]));
  }
  return conditions;
}

std::string guard_of(const Dispatch::Range& range, std::string_view n) {
  const std::vector<std::string> conditions = conditions_of(range, {std::string(n)});
  return conditions.empty() ? "" : fmt::format("if ({}) ", join(conditions, " && "));
}

}  // namespace vectune
