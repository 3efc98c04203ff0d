#pragma once

#include <map>
#include <string>
#include <vector>

#include "tuner/op/op.hpp"

namespace vectune {

/// The flags or job keys that say what to compute, as typed. Lists are comma-separated.
using OpRequest = std::map<std::string, std::string>;

/// `op`, `expr`, and their options.
const std::vector<std::string>& op_keys();

/// Throws bad input if `text` is wrong for `key` whatever the other keys say.
void check_op_key(std::string_view key, const std::string& text);

/// Flags that name another op also drop those of the file's options that it does not take.
OpRequest overridden(OpRequest file, const OpRequest& flags);

/// One op, or for `sum_rows` each combination of its options, with K varying fastest. With no
/// `rows` that is every K.
std::vector<Op> ops_of(const OpRequest& request);

}  // namespace vectune
