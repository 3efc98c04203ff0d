#pragma once

#include "tuner/search/covariance.hpp"

namespace vectune {

/// What is assumed of a space before any sample: every parameter matters alike.
Shape prior_shape(const std::vector<Parameter>& parameters);

/// Takes `steps` from `start` towards the shape that is most probable given the data and `prior`.
/// A step's cost is cubic in the number of data.
Shape learn_shape(const Shape& prior, Shape start, const std::vector<Datum>& data, int steps);

}  // namespace vectune
