#pragma once

#include "tuner/families/family.hpp"

namespace vectune {

/// Every kind of op. The first name of the first is the default op.
const std::vector<Family>& families();

/// The op that a key spells out exactly. Null for a key from a newer version, or one that
/// `needs_job`.
OpPtr op_with_key(std::string_view key, const Templates& templates);
/// Whether only the op's job file can tell what it is, and so whether its results are stale.
bool needs_job(std::string_view key);

}  // namespace vectune
