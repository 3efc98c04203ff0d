#pragma once

#include "src/report/json.hpp"
#include "src/results/results.hpp"

namespace vectune {

/// All that the report's page draws, as docs/report.md describes it.
Json page_data(const Results& results);

}  // namespace vectune
