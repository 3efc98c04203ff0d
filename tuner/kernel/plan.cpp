#include "tuner/kernel/plan.hpp"

#include <fmt/format.h>

#include <cctype>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

constexpr unsigned barrier_bytes = 16;

constexpr std::string_view config_pattern = R"(struct {0} {{
  static constexpr int block = {1}, vec_bytes = {2}, unroll = {3}, prefetch_kib = {4};
  static constexpr bool strides = {5};
  static constexpr Load load = Load::{6};
  static constexpr Store store = Store::{7};
  static constexpr Dependent dependent = Dependent::{8};
{9}
  template <class Op>
  static __device__ __forceinline__ void run(const Arrays<Op>& v) {{
    {10}<Op, {0}>(v);
  }}
}};
)";

constexpr std::string_view entry_pattern =
    R"(extern "C" __global__ void __launch_bounds__({4}{2}::block)
{0}(const {4}{1}::Element* a, const {4}{1}::Element* b,
    {4}{1}::Element* c, size_t n) {{
  const {4}Arrays<{4}{1}> arrays{{a, b, c, n}};
  {4}{3}(arrays);
}}
)";

std::string capitalized(std::string word) {
  word[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(word[0])));
  return word;
}

/// `default` is a keyword in C++.
std::string enumerator(const std::string& hint) { return hint == "default" ? "normal" : hint; }

bool strides(const Config& config) { return config.number("waves") != 0; }

}  // namespace

std::string parse_op(std::string_view text) {
  if (lowercase(trim(text)) != "add") throw unknown_word("op", text, {"add"});
  return "add";
}

std::uint64_t bytes_moved(const Problem& problem) {
  return 3 * problem.n * element_bytes(problem.workload.dtype);
}

std::string function_name(const Workload& workload) {
  return workload.op + '_' + name_of(workload.dtype);
}

std::string op_struct(const Workload& workload) {
  return capitalized(workload.op) + capitalized(name_of(workload.dtype));
}

std::string op_file(const Workload& workload) { return function_name(workload) + ".cuh"; }

std::string family_file(const Config& config) { return config.word("kernel") + ".cuh"; }

std::string device_source(const Templates& templates, const Workload& workload) {
  return templates.amalgamate({op_file(workload), "plain.cuh", "async.cuh", "bulk.cuh"});
}

std::string source_fingerprint(const Templates& templates, const Workload& workload) {
  return code_fingerprint(fmt::format("{}{}{}{}", device_source(templates, workload),
                                      templates.text("shape.cuh"), config_pattern, entry_pattern));
}

Shape shape_of(const Config& config) {
  const auto get = [&](std::string_view name) {
    return static_cast<unsigned>(config.number(name));
  };
  const unsigned tile_bytes = get("block") * get("unroll") * get("vec_bytes");
  const std::string& family = config.word("kernel");
  const unsigned staging_bytes =
      family == "plain" ? 0 : 2 * tile_bytes + (family == "bulk" ? barrier_bytes : 0);
  return {get("block"), tile_bytes, staging_bytes, get("waves"), get("resident")};
}

bool is_dependent(const Config& config) { return config.word("dependent") != "off"; }

std::string config_struct(const Config& config, std::string_view name,
                          std::string_view extra_members) {
  return fmt::format(config_pattern, name, config.number("block"), config.number("vec_bytes"),
                     config.number("unroll"), config.number("prefetch_kib"), strides(config),
                     enumerator(config.word("load")), enumerator(config.word("store")),
                     config.word("dependent"), extra_members, config.word("kernel"));
}

std::string entry_point(const Workload& workload, std::string_view name, std::string_view config,
                        std::string_view function, std::string_view scope) {
  return fmt::format(entry_pattern, name, op_struct(workload), config, function, scope);
}

Plan make_plan(const Workload& workload, const Config& config) {
  const std::string entry = fmt::format(
      "{}_{}_b{}_v{}_u{}_ld{}_st{}_p{}_{}{}", function_name(workload), config.word("kernel"),
      config.number("block"), config.number("vec_bytes"), config.number("unroll"),
      config.word("load"), config.word("store"), config.number("prefetch_kib"),
      config.word("dependent"), strides(config) ? "_strides" : "");
  const std::string config_name = entry + "_config";
  return {entry,
          config_struct(config, config_name) +
              entry_point(workload, entry, config_name, config_name + "::run"),
          shape_of(config), is_dependent(config)};
}

}  // namespace vectune
