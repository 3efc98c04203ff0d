#pragma once

#include "src/export/dispatch.hpp"

namespace vectune {

/// Where an export's launches go.
enum class Queue { given_stream, default_stream };

/// The templates that must come before the `dispatch_code` of these.
std::vector<std::string> template_files_of(const std::vector<Dispatch>& dispatches, Queue queue);

/// A struct for each distinct config, and a `dispatch` that picks among them.
std::string dispatch_code(const Dispatch& dispatch, Queue queue);

}  // namespace vectune
