#include "tuner/inspect/findings.hpp"

#include <fmt/format.h>

#include "tuner/inspect/kernel_code.hpp"

namespace vectune {
namespace {

/// What sin, cos and tan keep in local memory for huge arguments, and otherwise never touch.
constexpr int trigonometry_bytes = 48;

std::optional<Finding> local_memory(const KernelCode& kernel) {
  if (kernel.spills && kernel.spills->stored_bytes > 0) {
    return Finding{"local_memory",
                   fmt::format("registers spill to local memory: {} bytes stored and {} loaded",
                               kernel.spills->stored_bytes, kernel.spills->loaded_bytes),
                   "keep fewer values live (unroll less), or allow more registers: a smaller "
                   "block in __launch_bounds__, and no -maxrregcount"};
  }
  const int bytes = kernel.resources ? kernel.resources->local_bytes : 0;
  if (bytes <= (kernel.has_trigonometry ? trigonometry_bytes : 0)) return std::nullopt;
  return Finding{"local_memory",
                 fmt::format("each thread keeps {} bytes in local memory, not in registers", bytes),
                 std::string("index a thread's arrays only by constants (#pragma unroll), and pass "
                             "no local's address to printf or a function that is not inlined") +
                     (kernel.spills ? "" : ". If -Xptxas -v shows spills, allow more registers")};
}

std::optional<Finding> narrow_access(const KernelCode& kernel, const Census& census) {
  if (const auto [count, bytes] = census.pieces; count > 0) {
    return Finding{
        "narrow_access",
        fmt::format("narrow accesses: {} neighbouring bytes move as {} accesses of {} bytes, as a "
                    "struct with no alignment does",
                    count * bytes, count, bytes),
        fmt::format("declare the struct alignas({}) and copy it whole. If it holds __half2 or "
                    "__nv_bfloat162, which are copied one by one, load and store it as a {}",
                    count * bytes > 8 ? 16 : 8, count * bytes > 8 ? "uint4" : "uint2")};
  }
  const int widest = widest_access(census);
  // A kernel that works in tiles, or on many values, may have its reasons to take single words.
  int accesses = 0;
  for (const auto& [access, count] : census.accesses) accesses += count;
  const bool tiles = census.opcodes.contains("BAR") || census.opcodes.contains("bar") ||
                     census.opcodes.contains("barrier") ||
                     (kernel.resources && kernel.resources->shared_bytes > 0);
  const bool streams = widest_access(census, Access::Kind::load) > 0 && !tiles && accesses <= 4;
  if (widest == 0 || widest > (streams ? 4 : 2)) return std::nullopt;
  return Finding{
      "narrow_access",
      fmt::format("narrow accesses: no global load or store is wider than {} bytes", widest),
      fmt::format("give each thread {} neighbouring elements, in an alignas(16) struct or a uint4",
                  16 / widest)};
}

}  // namespace

std::vector<Finding> findings_of(const KernelCode& kernel) {
  // All else that a debug build shows may be of its making.
  if (!kernel.debug_flag.empty()) {
    return {{"debug_build",
             fmt::format("a debug build: {} turns off the optimisation of device code",
                         kernel.debug_flag),
             fmt::format("remove {} from the compiler's flags. For a profiler, use -lineinfo",
                         kernel.debug_flag)}};
  }
  std::vector<Finding> findings;
  if (const auto finding = local_memory(kernel)) findings.push_back(*finding);
  // A built-in kernel's widths were chosen by timing, and its arithmetic is what the op asks for.
  if (!kernel.census || kernel.is_builtin) return findings;

  const Census& census = *kernel.census;
  if (const auto finding = narrow_access(kernel, census)) findings.push_back(*finding);
  // A kernel on doubles may widen a float argument, but neither narrows it again nor lacks them.
  if (census.f32_to_f64 > 0 && census.f64_arithmetic > 0 &&
      (census.f64_to_narrower > 0 || widest_access(census) < 8)) {
    findings.push_back({"f64_arithmetic", "f32 values are widened for f64 arithmetic",
                        "unless that is meant, write 0.5f for 0.5, and float for double"});
  }
  if (census.single_halves > 0 && census.paired_halves == 0) {
    findings.push_back({"unpacked_half", "half arithmetic takes one value at a time, not two",
                        "compute on __half2 or __nv_bfloat162, as with __hadd2"});
  }
  if (census.divisions > 0) {
    findings.push_back({"runtime_division",
                        "integer division or modulo by a run-time value, which takes about 20 "
                        "instructions, and several times that in 64 bits",
                        "make the divisor a constant or a template parameter, or take row and "
                        "column from a 2-D grid"});
  }
  return findings;
}

std::vector<Finding> findings_in(const CompileUnit& unit, int arch) {
  const std::vector<KernelCode> kernels = code_of(unit, arch);
  return kernels.empty() ? std::vector<Finding>() : findings_of(kernels.front());
}

}  // namespace vectune
