#pragma once

#include "src/session/tuning.hpp"

namespace vectune {

/// What `tune` closes with: the stored winners of the problems that have one.
std::string tuning_text(const Results& results, const Job& job, const std::vector<Tuned>& all);
std::string tuning_json(const Results& results, const Job& job, const std::vector<Tuned>& all,
                        Seconds elapsed);

}  // namespace vectune
