#include <fmt/format.h>

#include "tuner/steps/dispatch_code.hpp"
#include "tuner/steps/excerpt.hpp"

namespace vectune {
namespace {

constexpr std::string_view pass_pattern = R"(template <bool Aligned>
static __global__ void __launch_bounds__({block}) kernel(const Arrays<{op}> v) {{
{body}}}

// The board has one device, allows only a plain launch, and may time the host: so keep handles.
static cudaError_t dispatch(Arrays<{op}> v) {{
  static cudaFunction_t tuned = nullptr, slow = nullptr;
  static int shared = {staging}{variables};
  if (tuned == nullptr) {{
{queries}    if (const auto error = cudaGetFuncBySymbol(&slow, (void*)kernel<false>)) return error;
    if (const auto error = cudaGetFuncBySymbol(&tuned, (void*)kernel<true>)) return error;
  }}
  if (v.n == 0) return cudaSuccess;
  size_t bits = size_t(v.out[0]), grid = (v.n + {tile} - 1) / {tile};
  for (const auto* in : v.in) {{
    if (in != v.out[0] && in < v.out[0] + v.n && v.out[0] < in + v.n) return cudaErrorInvalidValue;
    bits |= size_t(in);
  }}
{cap}  void* args = &v;
  const cudaFunction_t function = bits % {bytes} == 0 ? tuned : slow;
  return cudaError_t(cu_launch(function, grid, 1, 1, {block}, 1, 1, shared, 0, &args, 0));
}}
)";

std::string attribute(std::string_view variable, std::string_view name) {
  return fmt::format("    cudaDeviceGetAttribute(&{}, cudaDevAttr{}, device);\n", variable, name);
}

/// What `shared_bytes` and `grid_blocks` of shape.cuh would ask of the device for this shape.
std::string queries_for(const Shape& shape) {
  std::string text;
  if (shape.resident != 0) {
    text = attribute("per_sm", "MaxSharedMemoryPerMultiprocessor") +
           attribute("kept", "ReservedSharedMemoryPerBlock") +
           fmt::format(
               "    shared = max(shared, min(per_sm / {0} - kept + 1, 48 * 1024));  // {0} blocks "
               "must not fit.\n",
               shape.resident / shape.block + 1);
  }
  if (shape.waves != 0) {
    text +=
        attribute("sms", "MultiProcessorCount") +
        fmt::format(
            "    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&held, kernel<true>, {}, shared);\n",
            shape.block);
  }
  return text.empty() ? text
                      : "    if (const auto error = cudaGetDevice(&device)) return error;\n" + text;
}

}  // namespace

std::string with_fallback(const Step& step, const std::string& test, const std::string& call) {
  const auto from_arch = [](int arch, const std::string& code) {
    return arch == 0 || code.empty()
               ? code
               : fmt::format("#if __CUDA_ARCH__ >= {}0\n{}#endif\n", arch, code);
  };
  const std::string tuned = fmt::format("  if ({}) return {};\n", test, call);
  const std::string wait =
      step.is_dependent() ? "  asm volatile(\"griddepcontrol.wait;\" ::: \"memory\");\n" : "";
  return (step.least_arch() == 90 ? from_arch(90, tuned + wait)
                                  : from_arch(step.least_arch(), tuned) + from_arch(90, wait)) +
         fmt::format(
             "  const size_t thread = blockIdx.x * size_t{{{0}}} + threadIdx.x;\n"
             "  for (size_t i = thread; i < v.n; i += gridDim.x * size_t{{{0}}}) do_element(v, "
             "i);\n",
             step.shape.block);
}

std::string single_pass_code(const Dispatch& dispatch) {
  const SteppedOp& op = stepped(*dispatch.op);
  const Step step = op.steps(dispatch.ranges.front().config).front();
  const Shape& shape = step.shape;
  const std::string name = op_struct_name(dispatch);
  Excerpt excerpt(op.templates, Excerpt::Form::flat);
  excerpt.add(op, dispatch.workload.dtype, name);
  excerpt.add(step, "Tuned");
  const std::string queries = queries_for(shape);
  const std::string call = fmt::format("{}<{}, Tuned>(v)", step.function, name);
  return excerpt.text(
      fmt::format(
          pass_pattern, fmt::arg("block", shape.block), fmt::arg("op", name),
          fmt::arg("body", with_fallback(step, "Aligned", call)),
          fmt::arg("staging", shape.staging_bytes), fmt::arg("queries", queries),
          fmt::arg("variables", fmt::format("{}{}{}", queries.empty() ? "" : ", device",
                                            shape.resident != 0 ? ", per_sm, kept" : "",
                                            shape.waves != 0 ? ", sms, held" : "")),
          fmt::arg("tile", shape.tile_bytes / element_bytes(dispatch.workload.dtype)),
          fmt::arg("cap", shape.waves == 0
                              ? ""
                              : fmt::format("  grid = min(grid, size_t({} * sms * held));\n",
                                            shape.waves)),
          fmt::arg("bytes", step.vec_bytes)),
      {"dispatch"});
}

}  // namespace vectune
