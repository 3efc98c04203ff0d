#pragma once

#include "src/export/dispatch.hpp"

namespace vectune {

/// Where an export's launches go.
enum class Queue { given_stream, default_stream };

/// "AddF16" or "SumRowsF16x5": the struct of the dispatch's arithmetic.
std::string op_struct_name(const Dispatch& dispatch);

/// The templates, and for each dispatch a `dispatch(const Arrays<Op>&)` that picks the config.
std::string dispatch_code(const Templates& templates, const std::vector<Function>& functions,
                          Queue queue);

}  // namespace vectune
