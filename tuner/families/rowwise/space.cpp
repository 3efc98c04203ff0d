#include "tuner/families/rowwise/op.hpp"

namespace vectune {

// Rules know the workload's dtype only by `element_bytes`. So the arrays that have it are counted
// as plain, and the others' bytes are given.
SpaceDefinition RowOp::space_definition() const {
  std::map<std::string, std::int64_t> facts = {
      {"group", anatomy.group},
      {"inner_group", anatomy.inner_group},
      {"grain", anatomy.grain},  // A vector's elements divide it.
      {"broadcasts", 0},         // Inputs that all rows share.
      // Of the arrays that have an element for each row and column:
      {"plain_arrays", 0},
      {"widest_typed", 0},
      {"narrowest_typed", 8},
      {"held_arrays", 0},  // Those that are read.
      {"kept_plain_arrays", 0},
      {"kept_typed_bytes", 0},  // Those that several passes read.
  };
  if (!formula.has_rows) facts["cols"] = 0;
  for (std::size_t i = 0; i < formula.arrays.size(); ++i) {
    const Formula::Array& array = formula.arrays[i];
    if (!array.subscript.has_rows) ++facts["broadcasts"];
    if (!is_full(array.subscript)) continue;
    const std::int64_t kept = anatomy.passes[i] > 1 ? 1 : 0;
    if (array.read) ++facts["held_arrays"];
    if (array.type) {
      const std::int64_t bytes = element_bytes(*array.type);
      facts["widest_typed"] = std::max(facts["widest_typed"], bytes);
      facts["narrowest_typed"] = std::min(facts["narrowest_typed"], bytes);
      facts["kept_typed_bytes"] += kept * bytes;
    } else {
      ++facts["plain_arrays"];
      facts["kept_plain_arrays"] += kept;
    }
  }
  SpaceDefinition definition =
      templates.space_definition(anatomy.reduces ? "teams_space.toml" : "vectors_space.toml");
  for (const auto& [fact, value] : facts) definition.facts.push_back({{fact}, value});
  return definition;
}

}  // namespace vectune
