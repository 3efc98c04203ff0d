// The input is read as an expression, and as an op's key from a dump.

#include "tests/fuzz/support.hpp"
#include "tests/tuner/families/support.hpp"

namespace vectune {

void fuzz(std::string_view input) {
  find_op(input);

  std::vector<std::string> scalars;
  for (const std::string& word : words_in(input)) {
    if (word == "alpha" || word == "beta") scalars.push_back(word);
  }
  OpPtr op;
  if (!accepts([&] { op = expression(std::string(input), scalars, input.ends_with(' ')); })) return;
  const OpPtr stored = find_op(op->key);
  require_that(stored != nullptr, "a key parses back to itself", op->key);
  require_that(stored->formula.nodes == op->formula.nodes, "a key has its op's formula", op->key);
  for (const Dtype dtype : {Dtype::f16, Dtype::f64, Dtype::i32})
    accepts([&] { op->require_dtype(dtype); });
}

}  // namespace vectune
