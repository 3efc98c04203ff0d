#pragma once

#include "tuner/codegen/dispatch.hpp"
#include "tuner/steps/stepped_op.hpp"

namespace vectune {

/// Where an export's launches go.
enum class Queue { given_stream, default_stream };

/// The templates, and for each dispatch a `dispatch(const Arrays<Op>&)` that picks the config.
std::string dispatch_code(const std::vector<Function>& functions, Queue queue);

/// A kernel's body: it makes the call if `test` holds and the target suits the step, and else goes
/// through `v` an element at a time.
std::string with_fallback(const Step& step, const std::string& test, const std::string& call);

/// `dispatch_code` on the default stream, in short, for a pointwise op with one config.
std::string single_pass_code(const Dispatch& dispatch);

}  // namespace vectune
