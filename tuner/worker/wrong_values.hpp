#pragma once

#include <functional>

#include "tuner/check/cases.hpp"
#include "tuner/cuda/gpu.hpp"

namespace vectune {

/// The least and the greatest right result. A NaN asks for one, and a crossed pair allows any.
using Allowed = std::pair<double, double>;

/// For an output of the probe's program, by running that on the host.
Allowed allowed_by_program(const Probe& probe, int output, long long element);

/// The same from the bounds that a check by rows has left in its room.
Allowed allowed_by_room(const Gpu& gpu, const void* room, const Probe& probe, int output,
                        long long element);

/// ": c[7] is 0, not 3.25", for the first output that the GPU holds wrong there. Else nothing.
std::string wrong_value(const Gpu& gpu, const Probe& probe, const CheckCase& where,
                        long long element, const std::function<Allowed(int output)>& allowed);

}  // namespace vectune
