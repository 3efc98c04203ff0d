#include "tuner/steps/step.hpp"

#include <fmt/format.h>

#include "tuner/core/sm_limits.hpp"

namespace vectune {
namespace {

constexpr std::string_view entry_pattern =
    R"(extern "C" __global__ void __launch_bounds__({2}::block)
{0}(const Arrays<{1}> v) {{
{3}}}
)";

std::string word_or(const Config& config, std::string_view name, const std::string& absent) {
  return config.find(name) != nullptr ? config.word(name) : absent;
}

}  // namespace

Step tuned_step(const Config& config, const std::string& function, const std::string& file) {
  const auto get = [&](std::string_view name) {
    return static_cast<unsigned>(config.number(name));
  };
  const auto load_of = [&](std::string_view name) {
    const std::string own = word_or(config, name, "same");
    return own == "same" ? config.word("load") : own;
  };
  return {.function = function,
          .file = file,
          .shape = {.block = get("block"),
                    .tile_bytes = get("block") * get("unroll") * get("vec_bytes"),
                    .waves = get("waves"),
                    .resident = get("resident"),
                    .rows = 1},
          .vec_bytes = static_cast<int>(get("vec_bytes")),
          .unroll = static_cast<int>(get("unroll")),
          .prefetch_kib = static_cast<int>(get("prefetch_kib")),
          .loads = {load_of("load1"), load_of("load2"), load_of("load3"), config.word("load")},
          .store = word_or(config, "store", "default"),
          .dependent = config.word("dependent"),
          .backward = word_or(config, "order", "forward") == "backward",
          .least_cuda = get("vec_bytes") > 16 ? 1209 : 0};
}

Step fixed_step(const std::string& function, const std::string& file, unsigned block) {
  return {function, file, {.block = block, .tile_bytes = 16 * block, .rows = 1}};
}

std::string hint_of(const std::string& value) {
  return value == "default" || value == "bulk" ? "normal" : value;
}

std::vector<Constant> constants_of(const Step& step) {
  const auto text = [](auto value) { return fmt::to_string(value); };
  const Shape& shape = step.shape;
  return {{"block", text(shape.block)},
          {"vec_bytes", text(step.vec_bytes)},
          {"unroll", text(step.unroll)},
          {"load1", hint_of(step.loads[0])},
          {"load2", hint_of(step.loads[1])},
          {"load3", hint_of(step.loads[2])},
          {"load", hint_of(step.loads[3])},
          {"store", hint_of(step.store)},
          {"bulk_store", text(step.store == "bulk")},
          {"backward", text(step.backward)},
          {"prefetch_kib", text(step.prefetch_kib)},
          {"dependent", text(step.is_dependent())},
          {"releases", text(step.dependent == "early")},
          {"waves", text(shape.waves)},
          {"resident", text(shape.resident)},
          {"staging_bytes", text(shape.staging_bytes)},
          {"most_blocks", text(shape.most_blocks)},
          {"rows", text(shape.rows)}};
}

std::string declarations(const std::vector<Constant>& constants) {
  std::vector<std::string> lines;
  for (const auto& [name, value] : constants) {
    const std::string item = fmt::format(" {} = {};", name, value);
    if (lines.empty() || lines.back().size() + item.size() > 100) {
      lines.emplace_back("  static constexpr int");
    } else {
      lines.back().back() = ',';
    }
    lines.back() += item;
  }
  return lines.empty() ? "" : join(lines, "\n") + '\n';
}

std::string shape_member(const Shape& shape) {
  return fmt::format("  static constexpr Shape shape{{{}, {}, {}, {}, {}, {}, {}}};\n", shape.block,
                     shape.tile_bytes, shape.staging_bytes, shape.waves, shape.resident,
                     shape.most_blocks, shape.rows);
}

std::string entry_point(std::string_view name, std::string_view op, std::string_view config,
                        std::string_view body) {
  return fmt::format(entry_pattern, name, op, config, body);
}

unsigned shared_bytes_on(const Shape& shape, int arch) {
  const SmLimits& sm = nearest_sm_limits(arch);
  return shared_bytes(shape, sm.shared_kib * 1024, sm.reserved_bytes());
}

unsigned shared_bytes_on(const PlannedLaunch& launch, int arch) {
  return launch.is_tiled ? shared_bytes_on(launch.shape, arch) : launch.shared_bytes;
}

}  // namespace vectune
