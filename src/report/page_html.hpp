#pragma once

#include <string>
#include <string_view>

#include "tuner/op/templates.hpp"

namespace vectune {

/// templates/report/ as one file, with `json` as its data.
std::string page_html(const Templates& templates, std::string_view json);

}  // namespace vectune
