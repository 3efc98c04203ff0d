#include "tuner/lang/named_numbers.hpp"

#include <cfloat>
#include <climits>
#include <cmath>
#include <map>

namespace vectune {

std::optional<double> named_number(std::string_view name) {
  static const std::map<std::string_view, double> table = {{"pi", M_PI},
                                                           {"inf", HUGE_VAL},
                                                           {"true", 1},
                                                           {"True", 1},
                                                           {"false", 0},
                                                           {"False", 0},
                                                           {"M_E", M_E},
                                                           {"M_LOG2E", M_LOG2E},
                                                           {"M_LOG10E", M_LOG10E},
                                                           {"M_LN2", M_LN2},
                                                           {"M_LN10", M_LN10},
                                                           {"M_PI", M_PI},
                                                           {"M_PI_2", M_PI_2},
                                                           {"M_PI_4", M_PI_4},
                                                           {"M_1_PI", M_1_PI},
                                                           {"M_2_PI", M_2_PI},
                                                           {"M_2_SQRTPI", M_2_SQRTPI},
                                                           {"M_SQRT2", M_SQRT2},
                                                           {"M_SQRT1_2", M_SQRT1_2},
                                                           {"FLT_MAX", FLT_MAX},
                                                           {"FLT_MIN", FLT_MIN},
                                                           {"FLT_EPSILON", FLT_EPSILON},
                                                           {"DBL_MAX", DBL_MAX},
                                                           {"DBL_MIN", DBL_MIN},
                                                           {"DBL_EPSILON", DBL_EPSILON},
                                                           {"INT_MAX", INT_MAX},
                                                           {"INT_MIN", INT_MIN},
                                                           {"INFINITY", INFINITY},
                                                           {"HUGE_VAL", HUGE_VAL},
                                                           {"HUGE_VALF", HUGE_VALF}};
  const auto found = table.find(name);
  return found == table.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace vectune
