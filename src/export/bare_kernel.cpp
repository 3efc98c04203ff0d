#include "src/export/bare_kernel.hpp"

#include <fmt/format.h>

namespace vectune {
namespace {

/// Shared memory an SM, in KiB, from the CUDA programming guide's table of compute capabilities.
unsigned shared_kib_per_sm(int arch) {
  if (arch < 80) return 64;
  if (arch == 80 || arch == 87) return 164;
  return arch < 90 || arch >= 120 ? 100 : 228;
}

std::vector<std::string> launch_formula(const Dispatch& dispatch) {
  const Config& config = dispatch.ranges.front().config;
  const Shape shape = shape_of(config);
  const std::string tiles =
      fmt::format("ceil(n / {})", shape.tile_bytes / element_bytes(dispatch.workload.dtype));
  std::vector<std::string> lines = {
      fmt::format("Launch {}(a, b, c, n), where n is a 64-bit integer above 0, with",
                  dispatch.name),
      fmt::format("  block = {}", shape.block),
      shape.waves == 0
          ? fmt::format("  grid = {}", tiles)
          : fmt::format("  grid = min({}, {} * SMs * the blocks that an SM holds at once)", tiles,
                        shape.waves),
      fmt::format("  dynamic shared memory = {} bytes", shape.staging_bytes)};
  if (shape.resident != 0) {
    lines.back() += " at least. To cap residency as it was tuned:";
    lines.push_back(fmt::format(
        "    {} on sm_75, {} on sm_80, {} on sm_86, sm_89 and sm_120, {} on sm_90 and sm_100",
        shared_bytes_on(config, 75), shared_bytes_on(config, 80), shared_bytes_on(config, 86),
        shared_bytes_on(config, 90)));
  }
  if (is_dependent(config)) {
    lines.emplace_back(
        "  programmatic stream serialization allowed, but only if built for sm_90 or later");
  }
  return lines;
}

}  // namespace

unsigned shared_bytes_on(const Config& config, int arch) {
  return shared_bytes(shape_of(config), shared_kib_per_sm(arch) * 1024, arch < 80 ? 0 : 1024);
}

std::string bare_kernel(const Templates& templates, const Dispatch& dispatch) {
  const Config& config = dispatch.ranges.front().config;
  const std::string scope = dispatch.name + "_detail::";
  const std::string introduction = comment(
      {"c[i] = a[i] + b[i] for i < n. Written by vectune " VECTUNE_VERSION
       ". Needs C++17 and no header.",
       fmt::format(
           "`c` may be `a` or `b`. Arrays that are not aligned to {} bytes are correct, but slow.",
           config.number("vec_bytes")),
       ""});
  return fmt::format(
      "{}{}//\n{}\nnamespace {}_detail {{\n\n{}{}\n}}  // namespace {}_detail\n\n{}", introduction,
      comment(launch_formula(dispatch)), comment(dispatch.provenance), dispatch.name,
      templates.amalgamate({op_file(dispatch.workload), family_file(config), "any_alignment.cuh"}),
      config_struct(config, "Tuned"), dispatch.name,
      entry_point(dispatch.workload, dispatch.name, "Tuned",
                  "run_at_any_alignment<" + scope + "Tuned>", scope));
}

}  // namespace vectune
