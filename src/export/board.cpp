#include "src/export/board.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tuner/core/size.hpp"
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

Board board_for(const Workload& workload) {
  const std::vector<Board> boards = {
      {"vectoradd_v2", "output = A + B in fp16", {"add", Dtype::f16}, std::uint64_t{16384} * 16384},
      {"vectorsum_v2", "output = the sum of input in fp32", {"sum", Dtype::f32}, 52'428'800}};
  std::vector<std::string> offers;
  for (const Board& board : boards) {
    if (board.workload == workload) return board;
    offers.push_back(fmt::format("{} is --op {} --dtype {} --cache cold", board.name,
                                 board.workload.op, name_of(board.workload.dtype)));
  }
  throw bad_input(fmt::format("no board times {}: {}", describe(workload), join(offers, ", and ")));
}

std::optional<std::string> board_objection(const Kernels& kernels, const Workload& workload,
                                           const Config& config, const BoardGpu& gpu) {
  if (std::ranges::any_of(steps_of(op_of(workload), config), &Step::is_dependent))
    return "the board allows no overlapping launches";
  return kernels.rules(workload).objection(config, {{workload, max_size}, gpu.arch});
}

}  // namespace vectune
