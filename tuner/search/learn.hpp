#pragma once

#include "tuner/search/covariance.hpp"

namespace vectune {

/// What is assumed of a space before any sample: every parameter matters alike.
Hyperparameters prior_shape(const std::vector<Parameter>& parameters);

/// Takes `steps` from `start` towards the shape that is most probable given the data and `prior`.
/// A step's cost is cubic in the number of data.
Hyperparameters learn_shape(const Hyperparameters& prior, Hyperparameters start,
                            const std::vector<Datum>& data, int steps);

}  // namespace vectune
