#include "src/export/model_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "tuner/core/text.hpp"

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

Dispatch dispatch_by_model(const Kernels& kernels, const std::vector<GpuModel>& models,
                           const std::vector<Dispatch>& each) {
  const Dispatch& first = each.front();
  Dispatch all{.op = first.op, .workload = first.workload, .models = models};
  for (std::size_t i = 0; i < each.size(); ++i) {
    for (const Dispatch::Range& range : each[i].ranges)
      all.ranges.push_back({range.config, range.last_n, static_cast<int>(i) + 1});
    all.provenance.insert(all.provenance.end(), each[i].provenance.begin(),
                          each[i].provenance.end());
    all.provenance.emplace_back();
  }
  if (first.op.own) {
    // The job may rule a newer architecture's configs out on an older one.
    const auto oldest = std::ranges::min_element(models, {}, &GpuModel::arch);
    const std::vector<Dispatch::Range>& ranges = each[oldest - models.begin()].ranges;
    all.ranges.insert(all.ranges.end(), ranges.begin(), ranges.end());
    all.provenance.push_back(
        fmt::format("Any other GPU runs the configs of the first sm_{}.", oldest->arch));
  } else {
    all.ranges.push_back({kernels.rules(first.workload).default_config()});
    all.provenance.emplace_back("Any other GPU runs the default config.");
  }
  return all;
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

std::string guard_of(const Dispatch::Range& range, std::string_view n) {
  std::vector<std::string> conditions;
  if (range.model != 0) conditions.push_back(fmt::format("model == {}", range.model));
  if (range.last_n != Dispatch::Range().last_n)
    conditions.push_back(fmt::format("{} <= {}", n, range.last_n));
  return conditions.empty() ? "" : fmt::format("if ({}) ", join(conditions, " && "));
}

}  // namespace vectune
