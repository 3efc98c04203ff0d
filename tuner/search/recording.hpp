#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "tuner/space/space.hpp"

namespace vectune {

/// Every config of a space with its measured times.
struct Recording {
  std::vector<Parameter> parameters;
  std::map<Point, std::vector<double>> samples_us;  ///< Empty for a config that failed.
};

/// Reads CSV with a column for each parameter, and `samples_us`: times separated by spaces. A
/// column of integers is an ordered parameter. Throws bad input that names the line and the cause.
Recording parse_recording(std::string_view csv);

}  // namespace vectune
