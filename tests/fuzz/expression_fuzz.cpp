// The input is read as an expression, with any `--types` after " with ", and as an op's key from a
// dump.

#include "tests/fuzz/support.hpp"
#include "tests/tuner/families/support.hpp"

namespace vectune {

void fuzz(std::string_view input) {
  find_op(input);

  std::vector<std::string> scalars;
  for (const std::string& word : words_in(input)) {
    if (word == "alpha" || word == "beta") scalars.push_back(word);
  }
  const std::size_t mark = std::min(input.find(" with "), input.size());
  OpRequest request = {{"expr", std::string(input.substr(0, mark))},
                       {"fast_math", input.ends_with(' ') ? "true" : "false"}};
  if (!scalars.empty()) request["scalar"] = join(scalars, ",");
  if (mark < input.size()) request["types"] = input.substr(mark + 6);
  OpPtr op;
  if (!accepts([&] { op = op_for(request); })) return;
  const OpPtr stored = find_op(op->key);
  require_that(stored != nullptr, "a key parses back to itself", op->key);
  require_that(stored->formula.nodes == op->formula.nodes, "a key has its op's formula", op->key);
  require_that(stored->key == op->key, "a key is its own key", op->key);
  for (const Dtype dtype : {Dtype::f16, Dtype::f64, Dtype::i32}) {
    const Extents shape(op->axes.size(), 768);
    if (!accepts([&] { op->require_dtype(dtype), op->require_shape(shape); })) continue;
    if (op->check(dtype).by_rows)
      op->plan(problem_at({op->key, dtype}, shape), op->default_config(), 1);
  }
}

}  // namespace vectune
