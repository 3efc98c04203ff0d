#pragma once

#include "tuner/tune/course.hpp"

namespace vectune {

/// How many samples it takes this timer to say as much of the fastest of `configs` as one sample of
/// an exact timer would. If the timer is coarse, a few unrecorded samples find out.
double timer_handicap(const Course& course, const std::vector<Config>& configs);

/// The samples that each of `configs` gets on one allocation, for about `gpu_us` of GPU time a
/// config. Under a deadline, as many as let `heats` such heats end in time.
int samples_per_allocation(const Course& course, double gpu_us, std::size_t configs, int heats);

/// Times the configs alike on several allocations, with a warning if the GPU was throttled or
/// shared. `samples` grows by the timer's handicap, as far as a deadline allows. The race is not
/// yet recorded.
Race run_heat(const Course& course, const std::vector<Config>& configs, int samples);

/// The configs of a heat that worked, measured against `reference`: it first, then the fastest.
/// Empty if the reference failed.
std::vector<Standing> standings_against(const Course& course, const Race& heat,
                                        const Config& reference);

}  // namespace vectune
