#pragma once

#include "tuner/families/family.hpp"

namespace vectune {

/// Files for the arrays of a job, in place of what it says. Each is "name=file.npy".
struct DataFlags {
  std::vector<std::string> inputs;
  std::vector<std::string> expected;

  bool empty() const { return inputs.empty() && expected.empty(); }
};

/// What `op` may say, the default first.
std::vector<std::string> op_names();
/// Of all families, each key once.
std::vector<OpOption> op_options();
/// `op`, `expr`, and the options.
std::vector<std::string> op_keys();
/// "--fast-math" for "fast_math".
std::string flag_for(std::string key);

/// Throws bad input if `text` is wrong for `key` whatever the other keys say.
void check_op_key(const std::string& key, const std::string& text);

/// Flags that name another op also drop those of the file's options that it does not take.
OpRequest overridden(OpRequest file, const OpRequest& flags);

/// One op, or one for each combination that the options list.
std::vector<OpPtr> ops_of(const OpRequest& request, const Templates& templates);

}  // namespace vectune
