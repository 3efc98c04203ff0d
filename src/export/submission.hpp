#pragma once

#include "src/export/board.hpp"
#include "tuner/codegen/dispatch.hpp"

namespace vectune {

/// The Python file to submit to the board. `tuned_on` is the model behind the dispatch, if any.
/// Throws bad input rather than write a file that the board would reject.
std::string submission(const Dispatch& dispatch, const BoardGpu& target,
                       const std::optional<GpuModel>& tuned_on);

}  // namespace vectune
