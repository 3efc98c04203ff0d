#include "tuner/families/rowwise/tiling.hpp"

#include <fmt/format.h>

#include <bit>
#include <numeric>

namespace vectune {
namespace {

constexpr std::int64_t warp = 32;

std::int64_t divided_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

std::int64_t widest_bytes(const RowOp& op, Dtype dtype) {
  int widest = 1;
  for (const Formula::Array& array : op.formula.arrays) {
    if (is_full(array.subscript))
      widest = std::max(widest, element_bytes(array.type.value_or(dtype)));
  }
  return widest;
}

std::int64_t lanes_of(const RowOp& op, Dtype dtype, std::int64_t vec_bytes, std::int64_t cols) {
  const std::int64_t wanted = std::max<std::int64_t>(vec_bytes / widest_bytes(op, dtype), 1);
  return std::max<std::int64_t>(std::gcd(wanted, std::gcd(cols, op.anatomy.grain)),
                                op.anatomy.least_lanes());
}

/// Of one element of each array that several passes read.
std::int64_t kept_bytes(const RowOp& op, Dtype dtype) {
  std::int64_t bytes = 0;
  for (std::size_t i = 0; i < op.formula.arrays.size(); ++i) {
    const Formula::Array& array = op.formula.arrays[i];
    if (is_full(array.subscript) && op.anatomy.passes[i] > 1)
      bytes += element_bytes(array.type.value_or(dtype));
  }
  return bytes;
}

void form_teams(Tiling& tiling, const RowOp& op, Dtype dtype, const Config& config) {
  tiling.keep = config.word("keep");
  tiling.cluster = config.number("cluster");
  tiling.threads = config.number("threads");
  tiling.block = tiling.threads * config.number("block_rows");
  tiling.unit = op.anatomy.group;
  const std::int64_t vectors = (tiling.unit != 0 ? tiling.unit : tiling.cols) / tiling.lanes;
  if (vectors != 0 && vectors < tiling.threads && tiling.cluster == 1) {
    const auto fewer =
        static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(vectors)));
    tiling.threads = vectors > warp ? divided_up(vectors, warp) * warp : fewer;
    if (vectors > warp) tiling.block = tiling.threads;
  }
  tiling.units_per_block = tiling.block / tiling.threads;

  // A loop keeps so many loads in flight.
  const std::int64_t most = std::max<std::int64_t>(16 / tiling.lanes, 4);
  const std::int64_t own = divided_up(vectors, tiling.threads * tiling.cluster);
  const std::int64_t passes = tiling.keep == "registers" ? 1 : divided_up(own, most);
  tiling.unroll = vectors == 0 ? most / 2 : divided_up(own, passes);

  const std::int64_t warps = tiling.threads / warp * tiling.cluster;
  const int real_bytes = element_bytes(real_of(op.formula, dtype));
  if (warps > 1) tiling.shared_bytes = divided_up(2 * warps * real_bytes, 16) * 16;
  if (tiling.cluster > 1) tiling.shared_bytes += 16;  // The mailboxes.
  if (tiling.keep == "shared")
    tiling.shared_bytes +=
        passes * tiling.unroll * tiling.block * tiling.lanes * kept_bytes(op, dtype);
}

}  // namespace

Tiling tiling_of(const RowOp& op, Dtype dtype, const Config& config, std::uint64_t cols,
                 bool aligned) {
  Tiling tiling{.cols = static_cast<std::int64_t>(cols),
                .preload = config.word("preload") == "on",
                .load = config.word("load"),
                .store = config.word("store"),
                .dependent = config.word("dependent")};
  tiling.lanes = lanes_of(op, dtype, aligned ? config.number("vec_bytes") : 1, tiling.cols);
  tiling.aligned = aligned || tiling.lanes == 1;
  if (op.anatomy.reduces) {
    form_teams(tiling, op, dtype, config);
  } else {
    tiling.unroll = config.number("unroll");
    tiling.block = config.number("block");
    tiling.unit = tiling.lanes;
    tiling.units_per_block = tiling.block * tiling.unroll;
    tiling.lead = divided_up(config.number("prefetch_kib") * 1024,
                             tiling.units_per_block * tiling.lanes * widest_bytes(op, dtype));
    tiling.shared_bytes = config.number("pad_kib") * 1024;
  }
  return tiling;
}

std::uint64_t blocks_of(const Tiling& tiling, std::uint64_t rows, std::uint64_t cols) {
  const auto units = static_cast<std::int64_t>(rows * (tiling.unit == 0 ? 1 : cols / tiling.unit));
  return std::max<std::int64_t>(divided_up(units, tiling.units_per_block), 1) * tiling.cluster;
}

std::string config_struct(const Tiling& tiling, std::string_view name) {
  const Tiling usual;
  std::map<std::string, std::vector<std::string>> by_type;
  const auto add = [&](const char* type, const char* member, const auto& value, bool differs) {
    if (differs) by_type[type].push_back(fmt::format("{} = {}", member, value));
  };
  add("size_t", "cols", tiling.cols, tiling.cols != usual.cols);
  for (const auto& [member, field] : {std::pair("lanes", &Tiling::lanes),
                                      {"unroll", &Tiling::unroll},
                                      {"block", &Tiling::block},
                                      {"threads", &Tiling::threads},
                                      {"cluster", &Tiling::cluster},
                                      {"shared_bytes", &Tiling::shared_bytes}})
    add("int", member, tiling.*field, tiling.*field != usual.*field);
  if (tiling.lead) add("int", "lead", *tiling.lead, tiling.lead != 0);
  add("Keep", "keep", "Keep::" + tiling.keep, tiling.keep != usual.keep);
  add("Caching", "load", "Caching::" + tiling.load, tiling.load != usual.load);
  add("Caching", "store", "Caching::" + tiling.store, tiling.store != usual.store);
  add("bool", "aligned", false, !tiling.aligned);
  add("bool", "preload", true, tiling.preload);
  add("bool", "dependent", true, tiling.dependent != usual.dependent);
  add("bool", "releases", true, tiling.dependent == "early");
  std::string text = fmt::format("struct {} : {} {{\n", name, tiling.lead ? "UsualSweep" : "Usual");
  for (const auto& [type, members] : by_type)
    text += fmt::format("  static constexpr {} {};\n", type, join(members, ", "));
  return text + "};\n";
}

std::string kernel_attributes(const Tiling& tiling) {
  // Unless it is told that one block an SM will do, ptxas puts loads off to save registers.
  const std::string bounds =
      fmt::format("__launch_bounds__({}{})", tiling.block, tiling.preload ? ", 1" : "");
  if (tiling.cluster == 1) return bounds + ' ';
  return fmt::format("{}\n#if __CUDA_ARCH__ >= 900\n__cluster_dims__({}, 1, 1)\n#endif\n", bounds,
                     tiling.cluster);
}

std::string kernel_body(const RowOp& op, std::string_view op_struct, std::string_view config) {
  return fmt::format("by_{}<{}, {}>", op.anatomy.reduces ? "teams" : "vectors", op_struct, config);
}

std::string kernel_text(const RowOp& op, const Tiling& tiling, std::string_view linkage,
                        std::string_view name, std::string_view op_struct,
                        std::string_view config) {
  return fmt::format("{} __global__ void {}{}(const {}::Arguments v) {{\n  {}(v);\n}}\n", linkage,
                     kernel_attributes(tiling), name, op_struct,
                     kernel_body(op, op_struct, config));
}

}  // namespace vectune
