#pragma once

#include "src/report/json.hpp"
#include "src/results/results.hpp"

namespace vectune {

/// All that the report's page draws, as docs/report.md describes it. `with_pairs` adds
/// `comparisons`, which grows with the square of the GPUs, and which the page does without.
Json page_data(const Results& results, bool with_pairs);

}  // namespace vectune
