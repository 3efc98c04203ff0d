#include <fmt/format.h>

#include "tuner/codegen/source_text.hpp"
#include "tuner/families/rowwise/repertoire.hpp"
#include "tuner/steps/signature.hpp"

namespace vectune {
namespace {

std::vector<std::string> how_to_launch(const RowOp& op, const Tiling& tiling) {
  const std::int64_t per_row = tiling.unit == 0 ? 1 : tiling.cols / tiling.unit;
  const std::string blocks =
      op.fits_width ? fmt::format("{} * ceil(rows * {} / {})", tiling.cluster, per_row,
                                  tiling.units_per_block)
                    : fmt::format("ceil(n / {})", tiling.unit * tiling.units_per_block);
  std::vector<std::string> lines = {
      fmt::format(
          "Launch it with {}, as 64-bit integers, and",
          op.fits_width ? fmt::format("rows above 0 and cols = {}", tiling.cols) : "n above 0"),
      fmt::format("  block = {}, grid = {}", tiling.block, blocks)};
  if (tiling.shared_bytes > 0) {
    lines.push_back(
        fmt::format("  dynamic shared memory = {} bytes{}", tiling.shared_bytes,
                    tiling.shared_bytes > 48 << 10 ? ", which the kernel must be allowed" : ""));
  }
  if (tiling.dependent != "off")
    lines.emplace_back(
        "  programmatic stream serialization allowed, but only if built for sm_90 or later");
  if (tiling.lanes > 1)
    lines.push_back(
        fmt::format("Each array and row must start at a multiple of {} elements, or of 16 bytes.",
                    tiling.lanes));
  return lines;
}

}  // namespace

std::string RowOp::bare_kernel(const Dispatch& dispatch, const std::string& called) const {
  if (fits_width && !dispatch.ranges.front().is_one_width) {
    throw bad_input(
        "a bare kernel is built for one width: give -n with a width that is tuned, or with "
        "--config");
  }
  const Tiling tiling = turns_of(dispatch).front().tiling;
  std::vector<std::string> lines = summary_of(*this);
  lines.push_back(fmt::format("Written by vectune " VECTUNE_VERSION
                              ". Needs C++17, sm_{} and no header.",
                              tiling.cluster > 1 ? 90 : 75));
  append(lines, how_to_launch(*this, tiling));
  append(lines,
         filtered(dispatch.provenance, [](const std::string& line) { return !line.empty(); }));

  const std::string scope = called + "_detail";
  const Parameters parameters(*this, dispatch.workload.dtype, true);
  const std::string run =
      fmt::format("  ::{}::{}({{", scope,
                  kernel_body(*this, scope + "::" + op_struct_name(dispatch), scope + "::Tuned"));
  return fmt::format(
      "{0}\nnamespace {1} {{\n\n{2}\n}}  // namespace {1}\n\nextern \"C\" __global__ void "
      "{3}\n{4}\n{5}{6}\n}}\n",
      comment(lines), scope, device_code({&dispatch}, {tiling}, {}, config_struct(tiling, "Tuned")),
      trim(kernel_attributes(tiling)),
      join(wrapped(called + '(', parameters.declared, ") {"), "\n"),
      fits_width ? fmt::format("  if (cols != {}) __trap();\n", tiling.cols) : "",
      join(wrapped(run, parameters.arguments, "});"), "\n"));
}

}  // namespace vectune
