#include "tuner/steps/step.hpp"

#include <fmt/format.h>

namespace vectune {
namespace {

constexpr std::string_view step_pattern = R"(struct {0} {{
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
    R"(extern "C" __global__ void __launch_bounds__({2}::block) {0}(const Arrays<{1}> v) {{
  {2}::run(v);
}}
)";

/// `default` is a keyword in C++.
std::string enumerator(const std::string& hint) { return hint == "default" ? "normal" : hint; }

/// Shared memory an SM, in KiB, from the CUDA programming guide's table of compute capabilities.
unsigned shared_kib_per_sm(int arch) {
  if (arch < 80) return 64;
  if (arch == 80 || arch == 87) return 164;
  return arch < 90 || arch >= 120 ? 100 : 228;
}

}  // namespace

Step tuned_step(const Config& config, const std::string& function, const std::string& file) {
  const auto get = [&](std::string_view name) {
    return static_cast<unsigned>(config.number(name));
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
          .load = config.word("load"),
          .store = config.find("store") != nullptr ? config.word("store") : "default",
          .dependent = config.word("dependent")};
}

Step fixed_step(const std::string& function, const std::string& file, unsigned block) {
  return {function, file, {.block = block, .tile_bytes = 16 * block, .rows = 1}};
}

std::string step_struct(const Step& step, std::string_view name, std::string_view extra_members) {
  return fmt::format(step_pattern, name, step.shape.block, step.vec_bytes, step.unroll,
                     step.prefetch_kib, step.shape.waves != 0, enumerator(step.load),
                     enumerator(step.store), step.dependent, extra_members, step.function);
}

std::string entry_point(std::string_view name, std::string_view op, std::string_view step) {
  return fmt::format(entry_pattern, name, op, step);
}

unsigned shared_bytes_on(const Shape& shape, int arch) {
  return shared_bytes(shape, shared_kib_per_sm(arch) * 1024, arch < 80 ? 0 : 1024);
}

}  // namespace vectune
