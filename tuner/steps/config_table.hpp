#pragma once

// A header's configs as a table, with a line for each.

#include "tuner/steps/step.hpp"

namespace vectune {

/// The template `Row`, with a parameter for each setting in which `steps` differ. Of the
/// constants it has those in `used`.
std::string row_template(const std::vector<Step>& steps, const std::vector<std::string>& used);

/// The names of the columns after the first, and a step's cells in them.
std::vector<std::string> column_names(const std::vector<Step>& steps);
std::vector<std::string> cells_of(const Step& step, const std::vector<Step>& steps);

}  // namespace vectune
