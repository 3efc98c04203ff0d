#include "src/export/dispatch_code.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace vectune {
namespace {

std::string shaped_struct(const Config& config, const std::string& name) {
  const Shape shape = shape_of(config);
  return config_struct(
      config, name,
      fmt::format("  static constexpr Shape shape{{block, /*tile_bytes=*/{}, /*staging_bytes=*/{}, "
                  "/*waves=*/{},\n"
                  "                               /*resident=*/{}}};\n",
                  shape.tile_bytes, shape.staging_bytes, shape.waves, shape.resident));
}

}  // namespace

std::vector<std::string> template_files_of(const std::vector<Dispatch>& dispatches, Queue queue) {
  std::vector<std::string> files;
  for (const Dispatch& dispatch : dispatches) {
    files.push_back(op_file(dispatch.workload));
    for (const Dispatch::Range& range : dispatch.ranges) files.push_back(family_file(range.config));
  }
  files.emplace_back("views.cuh");
  files.emplace_back(queue == Queue::given_stream ? "launch.cuh" : "board_launch.cuh");
  return files;
}

std::string dispatch_code(const Dispatch& dispatch, Queue queue) {
  const bool streamed = queue == Queue::given_stream;
  const char* arguments = streamed ? "v, stream" : "v";
  const std::string op = op_struct(dispatch.workload);
  std::vector<Config> known;
  std::string structs;
  std::string branches;
  for (const Dispatch::Range& range : dispatch.ranges) {
    const auto index = std::find(known.begin(), known.end(), range.config) - known.begin();
    const std::string name = fmt::format("{}Config{}", op, index + 1);
    if (index == std::ssize(known)) {
      known.push_back(range.config);
      structs += shaped_struct(range.config, name) + '\n';
    }
    const bool is_last = &range == &dispatch.ranges.back();
    branches +=
        fmt::format("  {}return launch<{}>({});\n",
                    is_last ? "" : fmt::format("if (v.n <= {}) ", range.last_n), name, arguments);
  }
  return fmt::format(
      R"({}static inline cudaError_t dispatch(const Arrays<{}>& v{}) {{
  if (v.n == 0) return cudaSuccess;
  if (!is_valid(v)) return cudaErrorInvalidValue;
  if (!is_aligned(v)) return launch<Skewed>({});
{}}}

)",
      structs, op, streamed ? ", cudaStream_t stream" : "", arguments, branches);
}

}  // namespace vectune
