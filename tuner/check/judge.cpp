#include "tuner/check/judge.hpp"

#include <fmt/format.h>

namespace vectune {
namespace {

constexpr std::string_view how_to_fill =
    "Give the inputs and constants data that suits the kernel, such as fill = { range = [0.01, 1] "
    "} or file = \"x.npy\". See docs/own-data.md";

/// Bytes are more often pixels or flags, and a formula shows what its arrays are for.
bool may_be_random_index(const Op& op, const Array& array) {
  return array.role == Operand::Role::in && is_integer(array.element) &&
         element_bytes(array.element) > 1 && !array.contents.is_given() &&
         !contains(op.formula.array_names, array.name);
}

}  // namespace

std::vector<std::string> check_warnings(const Op& op, const Problem& problem,
                                        const Doubts& doubts) {
  if (doubts.is_void) {
    throw bad_input(
        fmt::format("the check of {} cannot tell right from wrong: on this data, {}. {}",
                    describe(op.title, problem), join(doubts.texts, ", and "), how_to_fill));
  }
  std::vector<std::string> warnings = mapped(doubts.texts, [](const std::string& text) {
    return fmt::format("on this data {}, so a wrong config may pass the check. {}", text,
                       how_to_fill);
  });
  for (const Array& array : op.arrays(problem)) {
    if (!may_be_random_index(op, array)) continue;
    warnings.push_back(fmt::format(
        "{0} holds random integers from 0 to 255. If they are indices, offsets or lengths, then "
        "neither the times nor the check are those of real data. Say what it holds, with fill = {{ "
        "range = [0, \"n\"] }}, fill = \"permutation\" or file = \"{0}.npy\"",
        array.name));
  }
  return warnings;
}

}  // namespace vectune
