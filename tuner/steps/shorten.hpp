#pragma once

// Rewrites of particular passages of the templates, for the cases in which a shorter text builds to
// the same machine code. Each leaves lines that lack its passage as they are.

#include "tuner/steps/fold.hpp"
#include "tuner/steps/step.hpp"

namespace vectune {

/// For ops with one output: its store needs no loop and no helper.
void shorten_stores(Lines& lines);

/// For a header: helpers with one caller go into it, and cuda_fp16.h does the oldest GPUs' sums.
void shorten_header(Lines& lines);

/// For a header with a table: the kernel picks by its row, and a constant tells the target.
void shorten_table(Lines& lines);

/// For a flattened pointwise kernel: what has one use stands there. `roots` are as for `pruned`.
void shorten_flat(Lines& lines, const Step& step, const Words& roots);

}  // namespace vectune
