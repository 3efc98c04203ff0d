#include "src/export/submission.hpp"

#include <fmt/format.h>

#include "tuner/codegen/source_text.hpp"
#include "tuner/steps/dispatch_code.hpp"

namespace vectune {
namespace {

std::string introduction(const Dispatch& dispatch, const BoardGpu& target,
                         const std::optional<GpuModel>& tuned_on) {
  std::vector<std::string> lines = {
      board_for(*dispatch.op, dispatch.workload).task + ". Written by vectune " VECTUNE_VERSION ".",
      ""};
  if (tuned_on && is_kind_of(*tuned_on, target)) {
    lines.push_back(
        fmt::format("The board's {} may be another variant than the one below.", target.name));
  } else if (tuned_on) {
    lines.push_back(
        fmt::format("UNMEASURED on the {}: the figures below are another GPU's.", target.name));
  }
  return comment(lines, "#") + comment(dispatch.provenance, "#");
}

}  // namespace

std::string submission(const Dispatch& dispatch, const BoardGpu& target,
                       const std::optional<GpuModel>& tuned_on) {
  const std::string kernels = dispatch_code({{"", {dispatch}}}, Queue::default_stream);
  const std::string pattern = board_for(*dispatch.op, dispatch.workload).name + ".py.in";
  refuse_lines_with(kernels, R"(""")", "three quotes would end the Python string of the kernels");

  // torch keeps its builds by name, so two submissions must not share one.
  const std::string text = dispatch.op->templates.text(pattern);
  const std::string id = fingerprint(kernels + text).substr(0, 8);
  std::string file;
  try {
    file = fmt::format(
        fmt::runtime(text), fmt::arg("gpu", target.name), fmt::arg("id", id),
        fmt::arg("kernels", kernels),
        fmt::arg("workspace_bytes",
                 stepped(*dispatch.op).host_code(dispatch.workload.dtype).scratch_bytes),
        fmt::arg("introduction", introduction(dispatch, target, tuned_on)));
  } catch (const fmt::format_error& error) {
    throw bad_input(
        fmt::format("{}: {}. Double each brace that is no field", pattern, error.what()));
  }
  refuse_lines_with(file, "stream", "the board rejects a file with the word 'stream' in it");
  return file;
}

}  // namespace vectune
