#pragma once

#include "src/report/json.hpp"
#include "src/results/deletion.hpp"

namespace vectune {

/// What goes, with a row for each GPU and workload.
std::string deletion_table(const Results& results, const Deletion& deletion, std::size_t width);
/// "1 run, 12 races and 340 trials"
std::string deletion_totals(const Deletion& deletion);
Json deletion_json(const Results& results, const Deletion& deletion);

}  // namespace vectune
