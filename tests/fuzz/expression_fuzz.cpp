// The input is read as an expression, and as an op's key from a dump.

#include "tests/fuzz/support.hpp"
#include "tuner/op/op.hpp"

namespace vectune {

void fuzz(std::string_view input) {
  op_with_key(input);

  std::vector<std::string> scalars;
  for (const std::string& word : words_of(input)) {
    if (word == "alpha" || word == "beta") scalars.push_back(word);
  }
  Op op;
  if (!accepts([&] { op = expression_op(input, scalars, input.ends_with(' ')); })) return;
  const std::optional<Op> stored = op_with_key(op.key);
  require_that(stored.has_value(), "a key parses back to itself", op.key);
  require_that(stored->formula.nodes == op.formula.nodes, "a key has its op's formula", op.key);
  for (const Dtype dtype : {Dtype::f16, Dtype::f64, Dtype::i32})
    accepts([&] { require_dtype(op, dtype); });
}

}  // namespace vectune
