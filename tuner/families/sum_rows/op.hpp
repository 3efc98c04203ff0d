#pragma once

#include "tuner/families/sum_rows/row_sum.hpp"
#include "tuner/op/op.hpp"

namespace vectune {

/// `how` is normalized. Unless `is_asked`, the request named no K.
OpPtr sum_rows_op(const RowSum& how, const Templates& templates, bool is_asked = true);

}  // namespace vectune
