#pragma once

#include <functional>

#include "tuner/worker/filler.hpp"

// The checking kernels' tallies, and what they say.

namespace vectune {

Accuracy accuracy_of(const Tally& tally, std::uint64_t results);

/// Runs the plan on each call, of which the first is filled already. After each, `tally` launches
/// the kernels that count into that call's place in `on_gpu`.
std::vector<Tally> tally_calls(
    const Gpu& gpu, const Filler& filler, const LoadedPlan& plan, const std::vector<Call>& calls,
    Tally* on_gpu, const std::function<void(std::size_t call, const Probe&, Tally*)>& tally);

/// The least and the greatest right result. A NaN asks for one, and a crossed pair allows any.
using Allowed = std::pair<double, double>;

/// For an output of the probe's program, by running that on the host.
Allowed allowed_by_program(const Probe& probe, int output, long long element);

/// The same from the bounds that a check by rows has left in its room.
Allowed allowed_by_room(const Gpu& gpu, const void* room, const Probe& probe, int output,
                        long long element);

/// Of a finding. It runs the call again for the values, since the cases share memory.
Verification wrong_at(
    const Gpu& gpu, const Filler& filler, const CheckCase& where, Word finding,
    const LoadedPlan& plan, const Call& call,
    const std::function<Allowed(const Probe&, int output, long long element)>& allowed);

}  // namespace vectune
