#include "src/export/board.hpp"

#include <fmt/format.h>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

std::vector<BoardGpu> board_gpus() {
  return {{"A100", 80}, {"L4", 89}, {"H100", 90}, {"B200", 100}};
}

std::vector<std::string> board_gpu_names() {
  std::vector<std::string> names;
  for (const BoardGpu& gpu : board_gpus()) names.push_back(gpu.name);
  return names;
}

}  // namespace

BoardGpu parse_board_gpu(std::string_view text) {
  for (const BoardGpu& gpu : board_gpus()) {
    if (lowercase(gpu.name) == lowercase(trim(text))) return gpu;
  }
  throw unknown_word("target", text, board_gpu_names());
}

bool is_kind_of(const GpuModel& model, const BoardGpu& gpu) {
  return matches(model, gpu.name) && !matches(model, "mig");
}

BoardGpu board_gpu_of(const GpuModel& model) {
  for (const BoardGpu& gpu : board_gpus()) {
    if (is_kind_of(model, gpu)) return gpu;
  }
  throw bad_input(fmt::format("the board has no {}. Name one of its GPUs with --target: {}",
                              one_line(model.name), join(board_gpu_names(), ", ")));
}

void require_board_for(const Workload& workload) {
  if (workload != Workload{"add", Dtype::f16, Cache::cold}) {
    throw bad_input(
        fmt::format("no board times {}: vectoradd_v2 is add with --dtype f16 --cache cold",
                    describe(workload)));
  }
}

}  // namespace vectune
