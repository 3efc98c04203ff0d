// The input is read as a constraint, and as a quantity. Each is then worked out and printed as C++.

#include <array>
#include <limits>

#include "tests/fuzz/support.hpp"
#include "tuner/lang/quantity.hpp"

namespace vectune {
namespace {

using Limits = std::numeric_limits<std::int64_t>;
using Values = std::array<std::int64_t, 4>;

const std::vector<Variable> variables = {{"n"}, {"block"}, {"unroll"}, {"load", {"default", "nc"}}};
constexpr Values usual = {1000, 256, 4, 1};
constexpr Values extreme = {Limits::max(), Limits::min(), -1, 0};

void use(const std::vector<Constraint::Node>& nodes) {
  for (const Values& values : {usual, extreme, Values{}}) value_of(nodes, values);
  require_that(!code_of(nodes, usual, {{0, "n"}}, Language::cpp).empty(),
               "it can be written as C++");
}

}  // namespace

void fuzz(std::string_view input) {
  std::optional<Constraint> constraint;
  if (accepts([&] { constraint.emplace(input, variables); })) {
    use(constraint->nodes());
    const std::int64_t truth = value_of(constraint->nodes(), usual).value_or(0);
    require_that(truth == (constraint->holds(usual) ? 1 : 0), "a constraint is 0 or 1",
                 constraint->canonical());
  }

  std::optional<Quantity> quantity;
  if (accepts([&] { quantity.emplace(input, variables); })) use(quantity->nodes());
}

}  // namespace vectune
