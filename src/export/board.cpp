#include "src/export/board.hpp"

#include <fmt/format.h>

#include "tuner/families/table.hpp"
#include "tuner/lang/size.hpp"
#include "tuner/steps/stepped_op.hpp"

namespace vectune {
namespace {

std::vector<BoardGpu> board_gpus() {
  return {{"A100", 80}, {"L4", 89}, {"H100", 90}, {"B200", 100}};
}

std::vector<std::string> board_gpu_names() { return mapped(board_gpus(), &BoardGpu::name); }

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

Board board_for(const Op& op, const Workload& workload) {
  std::vector<std::string> offers;
  for (const Family& family : families()) {
    for (const Board& board : family.boards) {
      if (board.workload == workload) return board;
      offers.push_back(board.name + " is --op " + board.workload.op + flags_of(board.workload));
    }
  }
  throw bad_input(
      fmt::format("no board times {}: {}", describe(op.title, workload), join(offers, ", and ")));
}

std::optional<std::string> board_objection(const Op& op, const Workload& workload,
                                           const Config& config, const BoardGpu& gpu) {
  if (std::ranges::any_of(stepped(op).steps(config), &Step::is_dependent))
    return "the board allows no overlapping launches";
  return op.rules().objection(config, {{workload, max_size}, gpu.arch});
}

}  // namespace vectune
