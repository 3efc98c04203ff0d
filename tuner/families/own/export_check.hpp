#pragma once

#include "tuner/codegen/dispatch.hpp"
#include "tuner/families/own/copies.hpp"

namespace vectune {

/// The header that `write` makes of the copies: with their source if nvcc builds that header to the
/// code that was timed, else with that code itself. Throws if it cannot have the timed code.
std::string checked_header(const OwnKernel& own, const Copies& copies,
                           const std::vector<Function>& functions,
                           const std::function<std::string(const CopiesText&)>& write,
                           const Warn& warn);

/// Throws, or warns, if today's compiler may make other code of the copies than `timed_with` did.
void require_timed_code(const OwnKernel& own, const Copies& copies, int arch,
                        const std::string& timed_with, const Warn& warn);

}  // namespace vectune
