#pragma once

#include "src/job/kernels.hpp"
#include "src/report/json.hpp"

namespace vectune {

/// All that the report's page draws, as docs/report.md describes it. Trials are read from `own`,
/// which may be null.
Json page_data(const Kernels& kernels, const Catalog& catalog, const Store* own);

}  // namespace vectune
