#pragma once

#include <functional>

#include "tuner/lang/formula.hpp"
#include "tuner/lang/scanner.hpp"

namespace vectune {

/// Gives the node that a name stands for. `at` is where the name begins.
using NameReader =
    std::function<int(const std::string& name, std::size_t at, const std::optional<Subscript>&)>;

/// Reads the right-hand side of one statement into `formula`, and returns its node.
int parse_term(Scanner& scanner, Formula& formula, const NameReader& read_name, int max_depth);

}  // namespace vectune
