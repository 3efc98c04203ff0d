#pragma once

// Puts a user's kernel together, piece by piece. Each function throws bad input for a piece that is
// wrong, or that does not fit the source.

#include "tuner/families/own/kernel.hpp"

namespace vectune {

/// After the flags. The path is from the job's folder.
void set_source(OwnCall& call, const OwnKernel& own, const std::string& path);

/// The first value is the default.
void add_parameter(SpaceDefinition& space, const std::string& name,
                   const std::vector<std::string>& values);
SpaceDefinition space_of_one_config();

/// After the parameters, and in this order.
void set_axes(OwnKernel& own, const std::vector<std::string>& names);
/// A constant may have a name such as `ns::mask<dtype>`, and is then called `mask`.
void add_argument(OwnKernel& own, Operand argument);
/// For one that may name the parameters and `sms`.
void require_quantity(const OwnKernel& own, const std::string& quantity);
void set_check(OwnKernel& own, const std::string& check);

}  // namespace vectune
