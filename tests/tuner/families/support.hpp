#pragma once

#include "tuner/families/request.hpp"
#include "tuner/families/table.hpp"

namespace vectune {

inline const Templates& templates() {
  static const Templates built_in;
  return built_in;
}

inline OpPtr op_for(const OpRequest& request) { return ops_of(request, templates()).front(); }
inline OpPtr find_op(std::string_view key) { return op_with_key(key, templates()); }

inline OpPtr expression(const std::string& text, const std::vector<std::string>& scalars = {},
                        bool fast_math = false) {
  OpRequest request = {{"expr", text}, {"fast_math", fast_math ? "true" : "false"}};
  if (!scalars.empty()) request["scalar"] = join(scalars, ",");
  return op_for(request);
}

}  // namespace vectune
